//! Internal to faro, with no stable API: the shuffle planner.
