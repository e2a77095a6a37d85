//! Finds the groups of shuffles that are planned together: those of one block that feed one another
//! or read the same value.

use super::movement::{self, cleared_bytes, constant_byte, moved_operands, read_by_dwords, viewed};
use crate::avx512::is_zmm;
use faro_dag::{Block, Dag, HashMap, Kind, Op, Sweep, Value};
use faro_shuffle::{Byte, Graph, Map, Source};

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
    /// The upper half of a zmm value, which is the source before it.
    Upper(Value),
    /// All the constant bytes that one shuffle reads, each already in its place, among zeros.
    Constant([u8; 32]),
    /// The same for the upper half of a zmm value.
    UpperConstant([u8; 32]),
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
        // A zmm value is two values of a request, and so may be what a narrower one is a view of.
        let weight = operands.len() * (dag.vectors.widest / 256) as usize;
        sets.push(Set { members: vec![value], weight, merged_into: None });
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
        let mut numbering = Numbering { members, first_nodes: Vec::new(), origins: Vec::new() };
        let mut maps = Vec::with_capacity(members.len());
        for &member in members {
            numbering.first_nodes.push(maps.len());
            self.add_maps(member, &mut numbering, &mut maps);
        }
        let Numbering { origins, first_nodes, .. } = numbering;

        // Two loads of one place need not agree, and the readers of a freeze must.
        let may_reload = members.iter().all(|&member| dag.op(member) != Op::Freeze);
        let mut request = Graph::default();
        for (source, origin) in origins.iter().enumerate() {
            if matches!(origin, Origin::Upper(_) | Origin::UpperConstant(_)) {
                request.uppers.push(source);
            }
            let value = match *origin {
                Origin::Value(value) => value,
                Origin::Upper(_) => {
                    request.sources.push(request.sources[source - 1]);
                    continue;
                }
                Origin::Constant(bytes) | Origin::UpperConstant(bytes) => {
                    let zeros = (0..32).filter(|&at| bytes[at] == 0).map(|at| 1 << at).sum();
                    request.sources.push(Source::Register { bytes: 32, zeros });
                    continue;
                }
            };
            let (ty, is_local) =
                (dag.ty(value), dag.node(value).block == dag.node(members[0]).block);
            let bytes = ty.bytes().min(32) as u8;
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

        let number = |value: usize| {
            value.checked_sub(Graph::LIMIT).map_or(value, |node| origins.len() + node)
        };
        let renumbered = |map: &Map| map.substitute(|value, index| Byte::of(number(value), index));
        request.nodes = maps.iter().map(renumbered).collect();

        let mut outputs = Vec::new();
        for (&member, first) in members.iter().zip(first_nodes) {
            let node = origins.len() + first;
            let upper = is_zmm(dag.ty(member)).then_some(node + 1);
            request.uppers.extend(upper);
            if dag.op(member) == Op::Freeze {
                request.frozen.push((node, dag.ty(member).bytes() as usize));
            }
            if private.contains_key(&member) {
                self.roles.insert(member, Role::Inner);
            } else {
                self.roles.insert(member, Role::Output { group, output: request.outputs.len() });
                request.outputs.push(node);
                request.outputs.extend(upper);
                outputs.push(member);
            }
        }
        self.groups.push(Group { request, origins, outputs });
    }

    /// Adds one map, or two for a zmm value.
    fn add_maps(&self, member: Value, numbering: &mut Numbering, maps: &mut Vec<Map>) {
        let dag = self.dag;
        let operands = moved_operands(dag, member).expect("a member moves bytes");
        let locate = |&operand: &Value| {
            let (value, bytes) = behind_views(dag, operand);
            (!is_constant(dag, value)).then(|| (numbering.value(dag, value), bytes))
        };
        let located: SmallVec<[_; 4]> = operands.iter().map(locate).collect();

        let (first, halves) = (maps.len(), 1 + usize::from(is_zmm(dag.ty(member))));
        // The bytes that come from constants, and a bit for each of their places.
        let (mut constant, mut places) = ([0; 64], 0u64);
        for half in 0..halves {
            let byte = |at: usize, operand: usize, index: usize| match located[operand] {
                Some((number, bytes)) if index < bytes => Byte::of(number + index / 32, index % 32),
                None if let Some(byte) = constant_byte(dag, operands[operand], index) => {
                    constant[at] = byte;
                    places |= 1 << at;
                    Byte::ZERO
                }
                _ => Byte::FREE,
            };
            maps.push(movement::map(dag, member, 32 * half, byte));
        }
        let maps = &mut maps[first..];
        if constant != [0; 64] {
            let bytes = constant.as_chunks().0;
            let origins = [Origin::Constant(bytes[0]), Origin::UpperConstant(bytes[1])];
            let number = numbering.source(&origins[..halves]);
            for at in (0..64).filter(|at| places >> at & 1 != 0) {
                maps[at / 32].0[at % 32] = Byte::of(number + at / 32, at % 32);
            }
        }
        if self.factors.contains_key(&member) {
            maps.iter_mut().for_each(|map| *map = map.only(|at, _| at % 8 < 4));
        }
    }
}

/// While the sources of a request are still being found, its nodes count from [`Graph::LIMIT`].
struct Numbering<'a> {
    members: &'a [Value],
    /// For each member so far, its first node.
    first_nodes: Vec<usize>,
    origins: Vec<Origin>,
}

impl Numbering<'_> {
    fn value(&mut self, dag: &Dag, value: Value) -> usize {
        match self.members.binary_search(&value) {
            Ok(member) => Graph::LIMIT + self.first_nodes[member],
            Err(_) if is_zmm(dag.ty(value)) => {
                self.source(&[Origin::Value(value), Origin::Upper(value)])
            }
            Err(_) => self.source(&[Origin::Value(value)]),
        }
    }

    /// The first number of a source with these halves.
    fn source(&mut self, halves: &[Origin]) -> usize {
        self.origins.windows(halves.len()).position(|known| known == halves).unwrap_or_else(|| {
            self.origins.extend(halves);
            self.origins.len() - halves.len()
        })
    }
}
