//! `heaplight-hunt viper|chalice SEED PROGRAMS FOLDER COMMAND...`
//!
//! The command is the verifier under test. It is given files, and must print a report in JSON for
//! each, as `heaplight check --json` does. The false proofs are left in the folder.
//! `HEAPLIGHT_SECONDS` ends the breeding after that time.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use heaplight_hunt::{FalseProof, Hunt, Language};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [language, seed, programs, folder, command @ ..] = &arguments[..] else {
        panic!("usage: heaplight-hunt viper|chalice SEED PROGRAMS FOLDER COMMAND...");
    };
    let programs: usize = programs.parse().expect("a number of programs");
    let hunt = Hunt {
        language: if language == "chalice" { Language::Chalice } else { Language::Viper },
        trusts_termination: command.iter().any(|word| word == "--trust-termination"),
        seed: seed.parse().expect("a number as the seed"),
        programs,
        deadline: std::env::var("HEAPLIGHT_SECONDS").ok().map(|seconds| {
            Instant::now() + Duration::from_secs(seconds.parse().expect("a number of seconds"))
        }),
    };
    let extension = hunt.language.extension();
    let batch = Path::new(folder).join("batch");
    std::fs::create_dir_all(&batch).expect("the folder can be made");
    let catch = hunt.run(&mut |texts| verify(command, &batch, extension, texts));
    println!(
        "{} programs with a failing run, bred from {} that verify: {} false proofs",
        catch.faulty,
        catch.verified,
        catch.false_proofs.len()
    );
    for (index, FalseProof { text, failure }) in catch.false_proofs.iter().enumerate() {
        let path = Path::new(folder).join(format!("{seed}-{index}.{extension}"));
        let culprit = text.get(failure.span.range()).unwrap_or_default().replace('\n', " ");
        let report = format!("{text}// {:?} at `{culprit}`\n", failure.fault);
        std::fs::write(&path, report).expect("the folder can be written");
        println!("{}", path.display());
    }
    ExitCode::from(u8::from(!catch.false_proofs.is_empty()))
}

fn verify(command: &[String], folder: &Path, extension: &str, texts: &[String]) -> Vec<bool> {
    let mut process = Command::new(&command[0]);
    process.args(&command[1..]);
    for (index, text) in texts.iter().enumerate() {
        let path = folder.join(format!("{index}.{extension}"));
        std::fs::write(&path, text).expect("the folder can be written");
        process.arg(path);
    }
    eprint!(".");
    let output = process.output().expect("the verifier starts");
    let is_verified = |line: &str| {
        let report: serde_json::Value = serde_json::from_str(line).expect("a report in JSON");
        report["verdict"] == "verified"
    };
    let verdicts: Vec<_> =
        String::from_utf8_lossy(&output.stdout).lines().map(is_verified).collect();
    assert_eq!(verdicts.len(), texts.len(), "{}", String::from_utf8_lossy(&output.stderr));
    verdicts
}
