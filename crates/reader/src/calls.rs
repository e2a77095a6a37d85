//! What both readers do with a call: recognise intrinsics, and bring old ones up to date.

use faro_ir::metadata::RecordKind;
use faro_ir::{
    Align, Attrs, Body, Bundle, Call, CallId, Callee, GlobalId, Interner, Intrinsic, Module,
    Result, Type, TypeKind, Value, bail,
};

/// The callee that each declared intrinsic stands for, so that its name is decoded only once.
pub struct Declared(Vec<Option<Callee>>);

impl Declared {
    pub fn new(module: &mut Module) -> Declared {
        let mut pool = Interner::module(&mut module.pool);
        let callees = module
            .globals
            .iter()
            .map(|global| global.header().and_then(|_| intrinsic_callee(&mut pool, &global.name)));
        Declared(callees.collect())
    }

    #[inline]
    pub fn get(&self, global: GlobalId) -> Option<Callee> {
        self.0[global.index()]
    }
}

/// The callee for `name`, if that is an intrinsic's.
pub fn intrinsic_callee(pool: &mut Interner, name: &[u8]) -> Option<Callee> {
    Intrinsic::from_name(name).map(|intrinsic| Callee::Intrinsic(intrinsic, pool.bytes(name)))
}

/// The arguments of the call that is being read.
#[derive(Default)]
pub struct Arguments {
    values: Vec<Value>,
    pub types: Vec<Type>,
    attrs: Vec<Attrs>,
    pub bundles: Vec<Bundle>,
}

impl Arguments {
    pub fn clear(&mut self) {
        self.values.clear();
        self.types.clear();
        self.attrs.clear();
        self.bundles.clear();
    }

    #[inline]
    pub fn push(&mut self, value: Value, ty: Type, attrs: Attrs) {
        self.values.push(value);
        self.types.push(ty);
        self.attrs.push(attrs);
    }

    fn remove(&mut self, index: usize) -> Value {
        self.types.remove(index);
        self.attrs.remove(index);
        self.values.remove(index)
    }

    /// Adds the call to the body, and its arguments as the operands of the next instruction.
    pub fn finish(
        &mut self,
        mut call: Call,
        pool: &mut Interner,
        body: &mut Body,
    ) -> Result<CallId> {
        if let Callee::Intrinsic(intrinsic, _) = call.callee
            && self.upgrade(intrinsic, pool)?
            && let Some((result, ..)) = pool.scope().signature(call.signature)
        {
            let params = &self.types;
            call.signature = pool.ty(TypeKind::Function { result, params, variadic: false })?;
        }
        body.operands.extend_from_slice(&self.values);
        let call = body.push_call(call, &self.attrs, &self.bundles);
        self.clear();
        Ok(call)
    }

    /// Rewrites the arguments of an older form of `intrinsic`, and says whether it was one.
    fn upgrade(&mut self, intrinsic: Intrinsic, pool: &mut Interner) -> Result<bool> {
        match (intrinsic, self.values.len()) {
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, 2) => drop(self.remove(0)),
            (Intrinsic::MaskedLoad | Intrinsic::MaskedGather, 4) => {
                self.move_alignment(1, &[0], pool)?
            }
            (Intrinsic::MaskedStore | Intrinsic::MaskedScatter, 4) => {
                self.move_alignment(2, &[1], pool)?
            }
            (Intrinsic::Memcpy | Intrinsic::Memmove, 5) => self.move_alignment(3, &[0, 1], pool)?,
            (Intrinsic::Memset, 5) => self.move_alignment(3, &[0], pool)?,
            (Intrinsic::Ctlz | Intrinsic::Cttz, 1) => self.push_int(Type::I1, 0, pool),
            (Intrinsic::Prefetch, 3) => self.push_int(Type::I32, 1, pool),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Turns an argument that gives an alignment into an attribute of the addresses.
    fn move_alignment(&mut self, index: usize, addresses: &[usize], pool: &Interner) -> Result<()> {
        let bytes = self.remove(index).as_const().and_then(|bytes| pool.scope().unsigned(bytes));
        let Some(align) = bytes.and_then(|bytes| Align::new(bytes.max(1))) else {
            bail!("the alignment argument must be a constant power of two");
        };
        for &address in addresses {
            self.attrs[address].align = Some(align);
        }
        Ok(())
    }

    fn push_int(&mut self, ty: Type, value: i128, pool: &mut Interner) {
        self.push(Value::Const(pool.int(ty, value)), ty, Attrs::default());
    }
}

/// The record for what follows `#dbg_` or `llvm.dbg.`.
pub fn record_kind(name: &[u8]) -> Option<RecordKind> {
    match name {
        b"value" | b"declare_value" => Some(RecordKind::Value),
        b"assign" => Some(RecordKind::Assign),
        b"declare" | b"addr" => Some(RecordKind::Declare),
        b"label" => Some(RecordKind::Label),
        _ => None,
    }
}

/// The record that a call of the intrinsic `name`, which begins `llvm.dbg`, stands for.
pub fn debug_record_kind(name: &[u8]) -> Result<RecordKind> {
    match name.strip_prefix(b"llvm.dbg.").and_then(record_kind) {
        Some(kind) => Ok(kind),
        None => bail!("`{}` is not an intrinsic", name.escape_ascii()),
    }
}
