//! Usage: `heaplight-bindgen BINARY FOLDER NAME`. This is the one job of the `wasm-bindgen` command
//! that the build needs, without the test runner and web client that take minutes to compile.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [binary, folder, name] = &arguments[..] else {
        return Err("expected BINARY FOLDER NAME".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(binary)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false);
    Ok(bindgen.generate(folder)?)
}
