//! Keeps masks in their registers from block to block: the part of [`super::fold`] that retypes
//! block parameters.
//!
//! Such a parameter holds all the bits of its word, so the word's users may read any of them.

use faro_dag::{Builder, Dag, HashMap, HashSet, Op, Type, Value};

use super::mask_logic::{MAX_DEPTH, held, in_register};
use super::masks::from_register;

pub struct MaskParameters {
    /// Those of the old graph that are to be masks.
    chosen: HashSet<Value>,
    /// For each such parameter of the new graph, the word that it was.
    words: HashMap<Value, Type>,
}

impl MaskParameters {
    /// A word becomes a mask if its most frequent edge passes one.
    pub fn new(dag: &Dag) -> MaskParameters {
        let mut chosen = HashSet::default();
        for &parameter in dag.cfg.order().iter().flat_map(|&block| dag.parameters(block)) {
            let frequency = |&(source, _): &_| dag.cfg.frequency(source);
            let edges = dag.incoming(parameter).filter(|&(_, argument)| !dag.is_constant(argument));
            if dag.ty(parameter).is_word()
                && let Some((_, usual)) = edges.max_by(|a, b| frequency(a).total_cmp(&frequency(b)))
                && masks_in(dag, &chosen, usual, 0).is_some_and(|count| count > 0)
            {
                chosen.insert(parameter);
            }
        }
        MaskParameters { chosen, words: HashMap::default() }
    }

    pub fn chosen(&self) -> impl Iterator<Item = Value> {
        self.chosen.iter().copied()
    }

    pub fn add(&mut self, b: &mut Builder, old: Value, ty: Type) -> Value {
        if !self.chosen.contains(&old) {
            return b.parameter(ty);
        }
        let register = b.parameter(Type::PREDICATE);
        self.words.insert(register, ty);
        register
    }

    pub fn is_retyped(&self, old: Value) -> bool {
        self.chosen.contains(&old)
    }

    /// The word that a new value was, if it is a retyped parameter. The move is made beside each user, where
    /// another may cancel it.
    pub fn word_of(&self, b: &mut Builder, new: Value) -> Value {
        self.words.get(&new).map_or(new, |word| from_register(b, new, word.bits() as usize))
    }

    /// What an edge passes for an old parameter.
    pub fn argument(&self, b: &mut Builder, old: Value, argument: Value) -> Value {
        let argument = self.word_of(b, argument);
        if self.chosen.contains(&old) {
            in_register(b, argument, b.ty(argument).bits() as usize)
        } else {
            argument
        }
    }
}

/// How many masks a word is the logic of, unless it needs other work in a general register.
fn masks_in(dag: &Dag, chosen: &HashSet<Value>, word: Value, depth: u32) -> Option<usize> {
    match dag.view(word) {
        _ if held(dag, word).is_some() || chosen.contains(&word) => Some(1),
        (Op::Parameter | Op::Const(_), _) => Some(0),
        (Op::And | Op::Or | Op::Xor | Op::Freeze, operands) if depth < MAX_DEPTH => {
            operands.iter().map(|&operand| masks_in(dag, chosen, operand, depth + 1)).sum()
        }
        _ => None,
    }
}
