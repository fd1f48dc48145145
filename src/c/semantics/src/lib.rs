//! What the actions of a control-flow automaton mean, for every C engine.
