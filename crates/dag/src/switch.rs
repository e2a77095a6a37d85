//! Builds a switch from jump tables, bit tests and a weighted tree of compares.

use crate::{
    Builder, Exit, Flags, Goal, HashMap, IntCond, JumpTableId, Op, Sign, Type, Value, low_bits,
};

const MIN_TABLE_RANGES: usize = 4;
/// How many entries a table may have for each case value, for speed and for size.
const TABLE_SPREAD: [u128; 2] = [10, 3];
const MAX_TABLE_ENTRIES: u128 = 1 << 20;
/// How far ahead a table's last range is sought when the whole switch is too sparse.
const TABLE_LOOKAHEAD: usize = 256;
/// Up to this many clusters are tried one after another, the likeliest first.
const MAX_CHAIN: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// A constant.
    pub value: Value,
    /// An index into the switch's exits.
    pub exit: usize,
    pub weight: u32,
}

/// What a switch may assume and use.
#[derive(Clone, Copy, Debug)]
pub struct SwitchStyle {
    /// The default is unreachable.
    pub is_total: bool,
    pub allows_tables: bool,
}

/// Neighbouring values, as signed numbers, that go to one exit.
#[derive(Clone, Copy)]
struct Run {
    low: i128,
    high: i128,
    exit: usize,
    weight: u64,
}

/// Runs that one test tells from all others.
#[derive(Clone, Copy)]
struct Cluster<'a> {
    runs: &'a [Run],
    is_table: bool,
}

impl Cluster<'_> {
    fn bounds(&self) -> (i128, i128) {
        (self.runs[0].low, self.runs[self.runs.len() - 1].high)
    }

    fn weight(&self) -> u64 {
        self.runs.iter().map(|run| run.weight).sum()
    }
}

struct Switch<'a> {
    value: Value,
    /// The first is the default.
    exits: &'a [Exit<'a>],
    default_weight: u64,
    is_total: bool,
}

impl Builder<'_> {
    /// Ends the block with a switch. `exits[0]` is the default, and has its weight; no two exits
    /// have one target.
    pub fn switch(&mut self, value: Value, cases: &[Case], exits: &[Exit], style: SwitchStyle) {
        let SwitchStyle { is_total, allows_tables } = style;
        let ty = self.ty(value);
        if self.optimizes() && self.is_choice_of_constants(value, 0) && !self.is_constant(value) {
            return self.switch_on_choice(value, cases, exits);
        }
        if ty.bits() > 64 {
            return self.wide_switch(value, cases, exits, style);
        }
        let runs = self.runs(cases);
        let spread = TABLE_SPREAD[usize::from(self.function.goal == Goal::Size)];
        let clusters = clusters(&runs, if allows_tables { spread } else { 0 });
        let switch =
            Switch { value, exits, default_weight: exits[0].weight.max(1).into(), is_total };
        let half = 1i128 << (ty.bits() - 1);
        let mut pending = vec![(None, &clusters[..], (-half, half - 1))];
        while let Some((block, clusters, bounds)) = pending.pop() {
            if let Some(block) = block {
                self.begin(block);
            }
            if clusters.len() <= MAX_CHAIN {
                switch.chain(self, clusters, bounds);
                continue;
            }
            let (below, above) = clusters.split_at(balance(clusters));
            let pivot = above[0].bounds().0;
            let is_below = self.compare_with(IntCond::Lt(Sign::Signed), value, pivot as u64);
            let [yes, no] = [below, above].map(|side| {
                weighted(self.new_block().into(), side.iter().map(Cluster::weight).sum())
            });
            self.branch(is_below, yes, no);
            pending.push((Some(no.target), above, (pivot, bounds.1)));
            pending.push((Some(yes.target), below, (bounds.0, pivot - 1)));
        }
    }

    /// Whether the value is a constant, or a few selects between constants.
    fn is_choice_of_constants(&self, value: Value, depth: u32) -> bool {
        const MAX_DEPTH: u32 = 3;
        match self.view(value) {
            (Op::Select, [_, sides @ ..]) => {
                depth < MAX_DEPTH
                    && !self.flags(value).contains(Flags::UNPREDICTABLE)
                    && sides.iter().all(|&side| self.is_choice_of_constants(side, depth + 1))
            }
            _ => self.limbs_of(value).is_some(),
        }
    }

    /// Branches on the conditions that choose the value, straight to its cases.
    fn switch_on_choice(&mut self, select: Value, cases: &[Case], exits: &[Exit]) {
        let &[condition, yes, no] = self.operands(select) else { unreachable!("it is a select") };
        let [to_yes, to_no] = [yes, no].map(|side| {
            let exit = cases.iter().find(|case| case.value == side).map_or(0, |case| case.exit);
            if self.is_constant(side) {
                Exit { weight: 0, ..exits[exit] }
            } else {
                self.new_block().into()
            }
        });
        if to_yes.target == to_no.target {
            return self.jump(to_yes.target, to_yes.arguments);
        }
        self.branch(condition, to_yes, to_no);
        for (side, exit) in [(yes, to_yes), (no, to_no)] {
            if !self.is_constant(side) {
                self.begin(exit.target);
                self.switch_on_choice(side, cases, exits);
            }
        }
    }

    /// Tests one by one for the cases that fit no word, and then switches on the low word.
    fn wide_switch(&mut self, value: Value, cases: &[Case], exits: &[Exit], style: SwitchStyle) {
        let ty = self.ty(value);
        let low_of = |b: &Builder, case: &Case| b.limbs_of(case.value).expect("a constant")[0];
        let is_negative = |b: &mut Builder, case: &Case| {
            let low = low_of(b, case) as i64;
            low < 0 && b.signed_constant(ty, low) == case.value
        };
        let sign = if cases.iter().any(|case| is_negative(self, case)) {
            Sign::Signed
        } else {
            Sign::Unsigned
        };
        let mut short_cases = Vec::new();
        for case in cases {
            let low = low_of(self, case);
            let extended = match sign {
                Sign::Signed => self.signed_constant(ty, low as i64),
                Sign::Unsigned => self.constant(ty, low),
            };
            if extended == case.value && cases.len() > 1 {
                short_cases.push(Case { value: self.constant(Type::I64, low), ..*case });
                continue;
            }
            let (is_equal, next) = (self.compare(IntCond::Eq, value, case.value), self.new_block());
            self.branch(is_equal, Exit { weight: 0, ..exits[case.exit] }, next.into());
            self.begin(next);
        }
        let low = self.make(Op::Trunc, Type::I64, &[value]);
        if !style.is_total && !short_cases.is_empty() {
            let extended = self.convert(sign, low, ty);
            let (fits, next) = (self.compare(IntCond::Eq, value, extended), self.new_block());
            let weight = short_cases.iter().map(|case| u64::from(case.weight)).sum();
            self.branch(fits, weighted(next.into(), weight), exits[0]);
            self.begin(next);
        }
        self.switch(low, &short_cases, exits, style);
    }

    fn runs(&self, cases: &[Case]) -> Vec<Run> {
        let run = |case: &Case| {
            let value = self.signed_of(case.value).expect("a case is a constant").into();
            Run { low: value, high: value, exit: case.exit, weight: case.weight.max(1).into() }
        };
        let mut runs: Vec<Run> = cases.iter().filter(|case| case.exit != 0).map(run).collect();
        runs.sort_by_key(|run| run.low);
        runs.dedup_by(|next, run| {
            let joins = next.exit == run.exit && next.low == run.high + 1;
            if joins {
                (run.high, run.weight) = (next.high, run.weight + next.weight);
            }
            joins
        });
        runs
    }
}

fn weighted(exit: Exit, weight: u64) -> Exit {
    Exit { weight: weight.clamp(1, u32::MAX.into()) as u32, ..exit }
}

/// Greedily takes the longest bit test or table from each run on.
fn clusters(mut runs: &[Run], spread: u128) -> Vec<Cluster<'_>> {
    let mut found = Vec::new();
    while !runs.is_empty() {
        let reach = if found.is_empty() { runs.len() } else { TABLE_LOOKAHEAD };
        let (table, bits) =
            (table_length(&runs[..reach.min(runs.len())], spread), bit_test_length(runs));
        let (taken, rest) = runs.split_at(table.max(bits).max(1));
        found.push(Cluster { runs: taken, is_table: table > bits });
        runs = rest;
    }
    found
}

fn table_length(runs: &[Run], spread: u128) -> usize {
    let (mut values, mut best) = (0, 0);
    for (index, run) in runs.iter().enumerate() {
        values += run.high.abs_diff(run.low) + 1;
        let entries = run.high.abs_diff(runs[0].low) + 1;
        if index + 1 >= MIN_TABLE_RANGES && entries <= MAX_TABLE_ENTRIES.min(values * spread) {
            best = index + 1;
        }
    }
    best
}

fn bit_test_length(runs: &[Run]) -> usize {
    /// By the number of exits: the compares that bit tests must replace to pay.
    const MIN_COMPARES: [usize; 3] = [3, 5, 6];
    let (mut exits, mut compares, mut best) = (Vec::new(), 0, 0);
    for (index, run) in runs.iter().take_while(|run| run.high - runs[0].low < 64).enumerate() {
        if !exits.contains(&run.exit) {
            exits.push(run.exit);
        }
        compares += if run.low == run.high { 1 } else { 2 };
        match MIN_COMPARES.get(exits.len() - 1) {
            None => break,
            Some(&least) if compares >= least && index > 0 => best = index + 1,
            Some(_) => {}
        }
    }
    best
}

/// Where to split so that both sides weigh about the same, and neither is tiny.
fn balance(clusters: &[Cluster]) -> usize {
    let total: u64 = clusters.iter().map(Cluster::weight).sum();
    let mut below = 0;
    let split = clusters.iter().position(|cluster| {
        below += cluster.weight();
        2 * below - cluster.weight() >= total
    });
    let least = clusters.len().div_ceil(8);
    split.unwrap_or(0).clamp(least, clusters.len() - least)
}

impl Switch<'_> {
    /// Tests each cluster in turn, for a value that is within `bounds`.
    fn chain(&self, b: &mut Builder, clusters: &[Cluster], bounds: (i128, i128)) {
        let mut clusters = clusters.to_vec();
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.weight()));
        let mut remaining = self.default_weight + clusters.iter().map(Cluster::weight).sum::<u64>();
        let Some((last, earlier)) = clusters.split_last() else {
            return b.jump(self.exits[0].target, self.exits[0].arguments);
        };
        for cluster in earlier {
            remaining -= cluster.weight();
            let next = b.new_block();
            self.cluster(b, cluster, bounds, Some(weighted(next.into(), remaining)));
            b.begin(next);
        }
        let is_certain = self.is_total || last.bounds() == bounds;
        self.cluster(
            b,
            last,
            bounds,
            (!is_certain).then(|| weighted(self.exits[0], self.default_weight)),
        );
    }

    fn cluster(
        &self,
        b: &mut Builder,
        cluster: &Cluster,
        bounds: (i128, i128),
        outside: Option<Exit>,
    ) {
        let (mut low, high) = cluster.bounds();
        let is_single = cluster.runs.len() == 1;
        // Starting from 0 saves the subtraction.
        let is_near_zero = if cluster.is_table { low <= 4 } else { high < 64 };
        if !is_single
            && low > 0
            && is_near_zero
            && outside.is_none_or(|exit| exit.target == self.exits[0].target)
        {
            low = 0;
        }
        let offset = b.binary_with(Op::Add, self.value, low.wrapping_neg() as u64);
        let inside =
            if is_single { self.exits[cluster.runs[0].exit] } else { b.new_block().into() };
        match outside {
            None => b.jump(inside.target, inside.arguments),
            Some(outside) => {
                let (cond, tested, limit) = if low == high {
                    (IntCond::Eq, self.value, low)
                } else if is_single && low == bounds.0 {
                    (IntCond::Le(Sign::Signed), self.value, high)
                } else if is_single && high == bounds.1 {
                    (IntCond::Ge(Sign::Signed), self.value, low)
                } else {
                    // A value below `low` wraps to an offset above the limit.
                    (IntCond::Le(Sign::Unsigned), offset, high - low)
                };
                let is_inside = b.compare_with(cond, tested, limit as u64);
                b.branch(is_inside, weighted(inside, cluster.weight()), outside);
            }
        }
        if is_single {
            return;
        }
        b.begin(inside.target);
        if cluster.is_table {
            self.table(b, cluster.runs, low, offset);
        } else {
            self.bit_tests(b, cluster.runs, low, offset);
        }
    }

    fn table(&self, b: &mut Builder, runs: &[Run], low: i128, offset: Value) {
        let index = b.convert(Sign::Unsigned, offset, Type::I64);
        let mut edges: Vec<(usize, u64)> = Vec::new();
        let mut edge_of_exit = HashMap::default();
        let mut entries = Vec::new();
        let mut fill = |end: i128, exit: usize, weight: u64| {
            if (end - low) as usize > entries.len() {
                let edge = *edge_of_exit.entry(exit).or_insert(edges.len());
                edges.resize(edges.len().max(edge + 1), (exit, 0));
                edges[edge].1 += weight;
                entries.resize((end - low) as usize, edge as u32);
            }
        };
        for run in runs {
            fill(run.low, if self.is_total { run.exit } else { 0 }, 0);
            fill(run.high + 1, run.exit, run.weight);
        }
        for (exit, weight) in edges {
            let exit = weighted(self.exits[exit], weight);
            b.edge(exit.target, exit.weight, exit.arguments);
        }
        b.dag.tables.jump_tables.push(entries);
        b.effect(Op::JumpTable(JumpTableId(b.tables.jump_tables.len() as u32 - 1)), &[index]);
    }

    fn bit_tests(&self, b: &mut Builder, runs: &[Run], low: i128, offset: Value) {
        let mut tests: Vec<(usize, u64, u64)> = Vec::new();
        for run in runs {
            let bits = low_bits((run.high - run.low + 1) as u32) << (run.low - low);
            match tests.iter_mut().find(|test| test.0 == run.exit) {
                Some(test) => *test = (run.exit, test.1 | bits, test.2 + run.weight),
                None => tests.push((run.exit, bits, run.weight)),
            }
        }
        tests.sort_by_key(|test| std::cmp::Reverse(test.2));
        let ty = if runs[runs.len() - 1].high - low < 32 { Type::I32 } else { Type::I64 };
        let position = b.convert(Sign::Unsigned, offset, ty);
        let mut remaining = self.default_weight + tests.iter().map(|test| test.2).sum::<u64>();
        let last = if self.is_total { tests.pop().map_or(0, |test| test.0) } else { 0 };
        for (exit, bits, weight) in tests {
            let set = b.constant(ty, bits);
            let shifted = b.binary(Op::Shr(Sign::Unsigned), set, position);
            let bit = b.binary_with(Op::And, shifted, 1);
            let (is_set, next) = (b.compare_with(IntCond::Ne, bit, 0), b.new_block());
            remaining -= weight;
            b.branch(is_set, weighted(self.exits[exit], weight), weighted(next.into(), remaining));
            b.begin(next);
        }
        b.jump(self.exits[last].target, self.exits[last].arguments);
    }
}
