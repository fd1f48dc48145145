/** The arguments with which `cargo test` runs each test that generates its cases. */
export const HARNESSES = {
  permissions: ["--test", "api", "false_proofs"],
  c: ["--test", "engine", "against_gcc"],
  pairs: ["--test", "comparison", "against_gcc"],
  prover: ["--test", "against_z3"],
  cache: ["--test", "api", "a_cached_result"],
};
