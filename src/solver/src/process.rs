//! The page's build of Z3 as a child process, for tests and for profiling.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use crate::{Interrupt, Solver, Z3};

/// Z3 takes most of a second to start, so a finished test leaves its process for the next one.
static IDLE: Mutex<Vec<Pipe>> = Mutex::new(Vec::new());

struct Pipe {
    _child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

#[derive(Default)]
struct Process(Option<Pipe>);

impl Solver {
    /// Starts Node when the first question reaches Z3.
    pub fn child_process() -> Solver {
        Solver::new(Box::<Process>::default())
    }
}

impl Z3 for Process {
    fn evaluate(&mut self, script: &str) -> Result<String, Interrupt> {
        let mut exchange = || {
            let known = self.0.take().or_else(|| IDLE.lock().ok()?.pop());
            let mut pipe = known.map_or_else(Pipe::start, Ok)?;
            let answer = pipe.exchange(script)?;
            self.0 = Some(pipe);
            Ok(answer)
        };
        exchange().map_err(|error: io::Error| Interrupt::Fault(format!("Z3's process: {error}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(mut idle) = IDLE.lock() {
            idle.extend(self.0.take());
        }
    }
}

impl Pipe {
    fn start() -> io::Result<Pipe> {
        let mut child = Command::new("node")
            .args(["--import", "tsx", "www/z3/pipe.ts"])
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Pipe { _child: child, input, output: BufReader::new(output) })
    }

    fn exchange(&mut self, script: &str) -> io::Result<String> {
        self.input.write_all(format!("{script}\0").as_bytes())?;
        let mut answer = Vec::new();
        self.output.read_until(0, &mut answer)?;
        answer.pop().filter(|&end| end == 0).ok_or(io::ErrorKind::UnexpectedEof)?;
        String::from_utf8(answer).map_err(io::Error::other)
    }
}
