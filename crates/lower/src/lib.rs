//! Internal to faro, with no stable API: lowering from IR to the DAG.
