//! Lessons, grading and marks, for JavaScript.

use heaplight_api::{Program, Request, Run};
use heaplight_course::{Grading, Lesson, Marked};
use wasm_bindgen::prelude::*;

use crate::{Verifier, read, write};

#[wasm_bindgen]
impl Verifier {
    /// Starts to grade an answer, in place of the latest run.
    #[wasm_bindgen(js_name = startGrading)]
    pub fn start_grading(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.Exercise")] exercise: JsValue,
        #[wasm_bindgen(unchecked_param_type = "T.Program[]")] programs: JsValue,
    ) -> Result<(), JsError> {
        let (solver, memory) = (self.solver.clone(), self.memory.clone());
        let start = move |request, record| {
            Run::new(request, solver.clone(), record).with_memory(memory.clone())
        };
        let start_trial = start.clone();
        let grading =
            Grading::new(read(exercise)?, read(programs)?, move |it| start_trial(it, false));
        self.run = start(grading.request().clone(), true);
        self.grading = Some(grading);
        self.slices = 0;
        Ok(())
    }

    #[wasm_bindgen(unchecked_return_type = "T.Grade | null")]
    pub fn grade(&self) -> Result<JsValue, JsError> {
        write(&self.grading.as_ref().map(|grading| grading.grade(&self.run)))
    }
}

#[wasm_bindgen(js_name = readLesson, unchecked_return_type = "T.Lesson")]
pub fn read_lesson(markdown: &str) -> Result<JsValue, JsError> {
    write(&Lesson::read(markdown)?)
}

#[wasm_bindgen(js_name = handIn)]
pub fn hand_in(
    student: &str,
    #[wasm_bindgen(unchecked_param_type = "T.Program[]")] answers: JsValue,
) -> Result<String, JsError> {
    Ok(heaplight_course::hand_in(student, &read::<Vec<Program>>(answers)?))
}

#[wasm_bindgen(unchecked_return_type = "T.Collection")]
pub fn collect(
    #[wasm_bindgen(unchecked_param_type = "T.Request[]")] tasks: JsValue,
    #[wasm_bindgen(unchecked_param_type = "T.Program[]")] files: JsValue,
) -> Result<JsValue, JsError> {
    write(&heaplight_course::collect(&read::<Vec<Request>>(tasks)?, &read::<Vec<Program>>(files)?))
}

#[wasm_bindgen(unchecked_return_type = "T.Marks")]
pub fn tabulate(
    #[wasm_bindgen(unchecked_param_type = "[string, number][]")] exercises: JsValue,
    #[wasm_bindgen(unchecked_param_type = "T.Marked[]")] marked: JsValue,
) -> Result<JsValue, JsError> {
    write(&heaplight_course::tabulate(&read::<Vec<_>>(exercises)?, &read::<Vec<Marked>>(marked)?))
}
