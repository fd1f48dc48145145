//! The boundary to JavaScript. `course/examples/types.rs` generates the types of the values that cross it.

#![cfg(target_arch = "wasm32")]

#[cfg(feature = "all-engines")]
mod course;

use std::alloc::System;

use heaplight_api::link::Link;
use heaplight_api::{Language, Memory, Options, Phase, Request, Run};
use heaplight_solver::{Interrupt, Solver, Z3};
use serde::Serialize;
use serde::de::DeserializeOwned;
use talc::cell::TalcSyncCell;
use talc::source::GlobalAllocSource;
use talc::wasm::WasmBinning;
use wasm_bindgen::prelude::*;
use web_sys::Performance;

/// Growing a WebAssembly memory is slow, and the default allocator does it every 64 KiB.
#[global_allocator]
static ALLOCATOR: TalcSyncCell<GlobalAllocSource<System>, WasmBinning> =
    TalcSyncCell::new_wasm(GlobalAllocSource::with_block_size(System, 16 << 20));

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
import type * as T from "../www/generated/types.ts";
interface Host { evaluate(script: string): string }
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Host")]
    pub type Host;

    /// Throws "notLoaded" or "stopped" to interrupt the run, and anything else for a fault.
    #[wasm_bindgen(method, catch)]
    fn evaluate(host: &Host, script: &str) -> Result<String, JsValue>;

    #[wasm_bindgen(js_name = String)]
    fn describe(value: &JsValue) -> String;

    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;
}

impl Z3 for Host {
    fn evaluate(&mut self, script: &str) -> Result<String, Interrupt> {
        Host::evaluate(self, script).map_err(|thrown| match describe(&thrown).as_str() {
            "notLoaded" => Interrupt::NotLoaded,
            "stopped" => Interrupt::Stopped,
            fault => Interrupt::Fault(fault.into()),
        })
    }
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// Holds what outlives a run, and the latest run.
#[wasm_bindgen]
pub struct Verifier {
    solver: Solver,
    memory: Memory,
    run: Run,
    /// Present if the run is that of an answer to an exercise.
    #[cfg(feature = "all-engines")]
    grading: Option<heaplight_course::Grading>,
    slices: u32,
}

#[wasm_bindgen]
impl Verifier {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host) -> Verifier {
        let solver = Solver::new(Box::new(host));
        Verifier {
            run: Run::new(Request::default(), solver.clone(), false),
            solver,
            memory: Memory::default(),
            #[cfg(feature = "all-engines")]
            grading: None,
            slices: 0,
        }
    }

    /// A run that keeps no steps starts with an empty memory, so that its time is its own.
    pub fn start(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.Request")] request: JsValue,
        record: bool,
        share: Option<Vec<usize>>,
    ) -> Result<(), JsError> {
        if !record {
            self.memory = Memory::default();
        }
        self.run = Run::new(read(request)?, self.solver.clone(), record)
            .with_memory(self.memory.clone())
            .with_share(share);
        self.slices = 0;
        #[cfg(feature = "all-engines")]
        self.grading.take();
        Ok(())
    }

    /// Takes slices for some milliseconds, but no more than `last_slice` over the whole run.
    #[wasm_bindgen(unchecked_return_type = "T.Phase")]
    pub fn advance(&mut self, milliseconds: f64, last_slice: f64) -> Result<JsValue, JsError> {
        let deadline = now() + milliseconds;
        let mut phase = Phase::Running;
        while phase == Phase::Running && f64::from(self.slices) < last_slice && now() < deadline {
            phase = self.take_slice();
            self.slices += 1;
        }
        write(&phase)
    }

    /// Works for some milliseconds on the steps that a finished run lacks, and says if any are left.
    #[wasm_bindgen(js_name = fillIn)]
    pub fn fill_in(&mut self, milliseconds: f64) -> bool {
        let deadline = now() + milliseconds;
        while self.run.lacks_steps() && now() < deadline {
            self.run.fill_in();
        }
        self.run.lacks_steps()
    }

    #[wasm_bindgen(js_name = lacksSteps)]
    pub fn lacks_steps(&self) -> bool {
        self.run.lacks_steps()
    }

    pub fn backlog(&self) -> Vec<usize> {
        self.run.backlog()
    }

    #[wasm_bindgen(js_name = handOver)]
    pub fn hand_over(&self) -> String {
        self.memory.hand_over()
    }

    pub fn learn(&self, findings: &str) -> Result<(), JsError> {
        Ok(self.memory.learn(findings)?)
    }

    pub fn slices(&self) -> u32 {
        self.slices
    }

    pub fn stop(&mut self, reason: &str) {
        #[cfg(feature = "all-engines")]
        if let Some(grading) = &mut self.grading {
            grading.stop(reason);
            if self.run.status().phase == Phase::Finished {
                return;
            }
        }
        self.run.stop(reason);
    }

    #[wasm_bindgen(unchecked_return_type = "T.Status")]
    pub fn status(&self) -> Result<JsValue, JsError> {
        let status = self.run.status();
        #[cfg(feature = "all-engines")]
        if let Some(grading) = &self.grading {
            return write(&heaplight_api::Status { phase: grading.phase(), ..status });
        }
        write(&status)
    }

    #[wasm_bindgen(unchecked_return_type = "T.Place | null")]
    pub fn navigate(
        &self,
        #[wasm_bindgen(unchecked_param_type = "T.Move")] movement: JsValue,
    ) -> Result<JsValue, JsError> {
        write(&self.run.navigate(&read(movement)?))
    }

    /// An interrupted query has no answer; the host knows of the interrupt, which it threw.
    #[wasm_bindgen(unchecked_return_type = "T.EngineAnswer | null")]
    pub fn inspect(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.EngineQuery")] query: JsValue,
    ) -> Result<JsValue, JsError> {
        write(&self.run.inspect(read(query)?).ok().flatten())
    }
}

impl Verifier {
    fn take_slice(&mut self) -> Phase {
        #[cfg(feature = "all-engines")]
        if let Some(grading) = &mut self.grading {
            return grading.advance(&mut self.run);
        }
        self.run.advance()
    }
}

#[cfg(feature = "all-engines")]
#[wasm_bindgen]
impl Verifier {
    #[wasm_bindgen(unchecked_return_type = "T.Report")]
    pub fn report(&self, milliseconds: f64) -> Result<JsValue, JsError> {
        write(&self.run.report(milliseconds))
    }

    pub fn excerpts(&self, colour: bool) -> String {
        self.run.excerpts(colour)
    }
}

fn now() -> f64 {
    PERFORMANCE.with(Performance::now)
}

#[wasm_bindgen(js_name = needsAllEngines)]
pub fn needs_all_engines(
    #[wasm_bindgen(unchecked_param_type = "T.Request")] request: JsValue,
) -> Result<bool, JsError> {
    Ok(read::<Request>(request)?.needs_all_engines())
}

/// Fills in the defaults, or throws if a value is not one of an option's own.
#[wasm_bindgen(js_name = completeOptions, unchecked_return_type = "T.Options")]
pub fn complete_options(
    #[wasm_bindgen(unchecked_param_type = "object")] options: JsValue,
) -> Result<JsValue, JsError> {
    write(&read::<Options>(options)?)
}

#[wasm_bindgen(js_name = languageOf, unchecked_return_type = "T.Language | null")]
pub fn language_of(name: &str) -> Result<JsValue, JsError> {
    write(&Language::of_file(name))
}

#[wasm_bindgen(js_name = engineOf, unchecked_return_type = "T.EngineKind | null")]
pub fn engine_of(
    #[wasm_bindgen(unchecked_param_type = "T.Request")] request: JsValue,
) -> Result<JsValue, JsError> {
    write(&read::<Request>(request)?.engine())
}

#[wasm_bindgen(unchecked_return_type = "T.Highlight[]")]
pub fn highlight(name: &str, text: &str) -> Result<JsValue, JsError> {
    write(&Language::of_any_file(name).map(|language| language.highlight(text)).unwrap_or_default())
}

#[wasm_bindgen(js_name = encodeLink)]
pub fn encode_link(
    #[wasm_bindgen(unchecked_param_type = "T.Link")] link: JsValue,
) -> Result<String, JsError> {
    Ok(read::<Link>(link)?.encode())
}

#[wasm_bindgen(js_name = decodeLink, unchecked_return_type = "T.Link")]
pub fn decode_link(fragment: &str) -> Result<JsValue, JsError> {
    write(&Link::decode(fragment)?)
}

fn read<Value: DeserializeOwned>(value: JsValue) -> Result<Value, JsError> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

fn write(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// The table that `heaplight compare` prints.
#[cfg(feature = "all-engines")]
#[wasm_bindgen(js_name = comparisonTable)]
pub fn comparison_table(
    #[wasm_bindgen(unchecked_param_type = "[string, T.Comparison][]")] programs: JsValue,
) -> Result<String, JsError> {
    Ok(heaplight_api::comparison_table(&read::<Vec<_>>(programs)?))
}

/// The paths that a file imports or includes, as it names them.
#[cfg(feature = "all-engines")]
#[wasm_bindgen(js_name = importsOf)]
pub fn imports_of(name: &str, text: &str) -> Vec<String> {
    Language::of_any_file(name).map(|language| language.imports(text)).unwrap_or_default()
}

#[cfg(feature = "all-engines")]
#[wasm_bindgen(js_name = symbolsOf, unchecked_return_type = "T.DeclaredName[] | null")]
pub fn symbols_of(
    #[wasm_bindgen(unchecked_param_type = "T.Request")] request: JsValue,
    file: usize,
) -> Result<JsValue, JsError> {
    write(&read::<Request>(request)?.symbols(file))
}
