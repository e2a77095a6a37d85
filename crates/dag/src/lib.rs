//! Internal to faro, with no stable API: the selection DAG.
