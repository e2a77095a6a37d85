//! Finds the groups of shuffles that are planned together: those of one block that feed one another
//! or read the same value.

use super::movement::{self, cleared_bytes, constant_byte, moved_operands, read_by_dwords, viewed};
use faro_dag::{Block, Dag, HashMap, Kind, Op, Sweep, Value};
use faro_shuffle::{Byte, Graph, Source};

use smallvec::SmallVec;

pub struct Group {
    pub request: Graph,
    /// One for each source of the request.
    pub origins: Vec<Origin>,
    pub outputs: Vec<Value>,
}

/// What a source of a request is in the DAG.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Value(Value),
    /// All the constant bytes that one shuffle reads, each already in its place, among zeros.
    Constant([u8; 32]),
}

/// What becomes of a node that a plan replaces.
#[derive(Clone, Copy)]
pub enum Role {
    /// Only its group uses it.
    Inner,
    Output {
        group: usize,
        output: usize,
    },
    /// A load that only its group uses, so the plan may load any part of it instead.
    Memory {
        group: usize,
        source: usize,
    },
}

pub type Roles = HashMap<Value, Role>;

type Counts = HashMap<Value, u32>;

/// Also returns the values whose odd dwords nothing reads, which a plan leaves undefined.
pub fn gather(dag: &Dag, sweep: &Sweep) -> (Vec<Group>, Roles, Vec<Value>) {
    let live = dag.values().filter(|&value| sweep.uses(value) != 0);
    let factors = used_only_as(dag, sweep, live.flat_map(|value| read_by_dwords(dag, value)));
    let mut gatherer =
        Gatherer { dag, sweep, factors, groups: Vec::new(), roles: Roles::default() };
    for &block in dag.cfg.order() {
        for members in connected(dag, sweep, block) {
            // Shifts and masks on their own are already single instructions.
            if members.iter().any(|&member| matches!(dag.op(member), Op::Shuffle(_))) {
                gatherer.add(&members);
            }
        }
    }
    (gatherer.groups, gatherer.roles, gatherer.factors.into_keys().collect())
}

/// The value behind any views, and how many of its bytes they all keep.
fn behind_views(dag: &Dag, mut value: Value) -> (Value, usize) {
    let mut bytes = dag.ty(value).bytes();
    while let Some(operand) = viewed(dag, value) {
        (value, bytes) = (operand, bytes.min(dag.ty(operand).bytes()));
    }
    (value, bytes as usize)
}

/// The values that have no uses but these, directly or through views.
fn used_only_as<'a>(dag: &Dag, sweep: &Sweep, uses: impl Iterator<Item = &'a Value>) -> Counts {
    let mut seen = Counts::default();
    for &operand in uses {
        let mut next = Some(operand);
        while let Some(value) = next {
            let count = seen.entry(value).or_default();
            *count += 1;
            next = if *count == sweep.uses(value) { viewed(dag, value) } else { None };
        }
    }
    seen.retain(|&value, count| *count == sweep.uses(value));
    seen
}

fn is_constant(dag: &Dag, value: Value) -> bool {
    dag.op(value).kind() == Kind::Constant
}

/// Each set is in order. One that would outgrow a request is cut, and its parts use each other's
/// outputs as sources.
fn connected(dag: &Dag, sweep: &Sweep, block: Block) -> impl Iterator<Item = Vec<Value>> {
    struct Set {
        members: Vec<Value>,
        /// No less than the number of its members, or of its sources.
        weight: usize,
        merged_into: Option<usize>,
    }
    let mut sets: Vec<Set> = Vec::new();
    let mut set_of = HashMap::<Value, usize>::default();
    for value in dag.body(block).filter(|&value| sweep.uses(value) != 0) {
        let Some(operands) = moved_operands(dag, value) else { continue };
        let own = sets.len();
        sets.push(Set { members: vec![value], weight: operands.len(), merged_into: None });
        for &operand in operands.iter().filter(|&&operand| !is_constant(dag, operand)) {
            let Some(mut other) = set_of.insert(behind_views(dag, operand).0, own) else {
                continue;
            };
            while let Some(next) = sets[other].merged_into {
                other = next;
            }
            if other != own && sets[own].weight + sets[other].weight <= Graph::LIMIT {
                let members = std::mem::take(&mut sets[other].members);
                sets[own].members.extend(members);
                sets[own].weight += sets[other].weight;
                sets[other].merged_into = Some(own);
            }
        }
        set_of.insert(value, own);
    }
    sets.into_iter().filter(|set| set.merged_into.is_none()).map(|mut set| {
        set.members.sort_unstable();
        set.members
    })
}

struct Gatherer<'a> {
    dag: &'a Dag,
    sweep: &'a Sweep,
    /// The values whose odd dwords nothing reads.
    factors: Counts,
    groups: Vec<Group>,
    roles: Roles,
}

impl Gatherer<'_> {
    fn add(&mut self, members: &[Value]) {
        let (dag, group) = (self.dag, self.groups.len());
        let operands = members.iter().filter_map(|&member| moved_operands(dag, member)).flatten();
        let private = used_only_as(dag, self.sweep, operands);
        let mut origins = Vec::new();
        let maps: Vec<_> =
            members.iter().map(|&member| self.map_of(member, members, &mut origins)).collect();

        // Two loads of one place need not agree, and the readers of a freeze must.
        let may_reload = members.iter().all(|&member| dag.op(member) != Op::Freeze);
        let mut request = Graph::default();
        for (source, origin) in origins.iter().enumerate() {
            let value = match *origin {
                Origin::Value(value) => value,
                Origin::Constant(bytes) => {
                    let zeros = (0..32).filter(|&at| bytes[at] == 0).map(|at| 1 << at).sum();
                    request.sources.push(Source::Register { bytes: 32, zeros });
                    continue;
                }
            };
            let (ty, is_local) =
                (dag.ty(value), dag.node(value).block == dag.node(members[0]).block);
            let bytes = ty.bytes() as u8;
            request.sources.push(
                if dag.op(value) == Op::Load
                    && may_reload
                    && is_local
                    && private.contains_key(&value)
                {
                    self.roles.insert(value, Role::Memory { group, source });
                    Source::Memory { bytes }
                } else if ty.is_word() {
                    Source::Gpr { bytes }
                } else {
                    Source::Register { bytes, zeros: cleared_bytes(dag, value) }
                },
            );
        }

        let mut outputs = Vec::new();
        for (&member, map) in members.iter().zip(maps) {
            let number = |value: usize| {
                value.checked_sub(Graph::LIMIT).map_or(value, |node| origins.len() + node)
            };
            let node = request.push(map.substitute(|value, index| Byte::of(number(value), index)));
            if dag.op(member) == Op::Freeze {
                request.frozen.push((node, dag.ty(member).bytes() as usize));
            }
            if private.contains_key(&member) {
                self.roles.insert(member, Role::Inner);
            } else {
                self.roles.insert(member, Role::Output { group, output: outputs.len() });
                request.outputs.push(node);
                outputs.push(member);
            }
        }
        self.groups.push(Group { request, origins, outputs });
    }

    /// Sources are numbered as in `origins`, which grows, and members from [`Graph::LIMIT`] on.
    fn map_of(
        &self,
        member: Value,
        members: &[Value],
        origins: &mut Vec<Origin>,
    ) -> faro_shuffle::Map {
        let dag = self.dag;
        let operands = moved_operands(dag, member).expect("a member moves bytes");
        let mut number_of = |origin: Origin| {
            origins.iter().position(|&other| other == origin).unwrap_or_else(|| {
                origins.push(origin);
                origins.len() - 1
            })
        };
        let locate = |&operand: &Value| {
            let (value, bytes) = behind_views(dag, operand);
            let number = match members.binary_search(&value) {
                _ if is_constant(dag, value) => return None,
                Ok(node) => Graph::LIMIT + node,
                Err(_) => number_of(Origin::Value(value)),
            };
            Some((number, bytes))
        };
        let located: SmallVec<[_; 4]> = operands.iter().map(locate).collect();

        let mut constant = [None; 32];
        let mut map = movement::map(dag, member, |at, operand, index| match located[operand] {
            Some((number, bytes)) if index < bytes => Byte::of(number, index),
            Some(_) => Byte::FREE,
            None => {
                constant[at] = constant_byte(dag, operands[operand], index);
                constant[at].map_or(Byte::FREE, |_| Byte::ZERO)
            }
        });
        if constant.iter().flatten().any(|&byte| byte != 0) {
            let number = number_of(Origin::Constant(constant.map(|byte| byte.unwrap_or(0))));
            (0..32)
                .filter(|&at| constant[at].is_some())
                .for_each(|at| map.0[at] = Byte::of(number, at));
        }
        if self.factors.contains_key(&member) { map.only(|at, _| at % 8 < 4) } else { map }
    }
}
