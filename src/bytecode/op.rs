//! The opcode table. A row gives an instruction's variant, its effects on registers and its printed form.

use super::operand::{operand_constant, operand_effects, operand_target, operand_type};
use super::{CallFrame, ConstantId, Effect, Reg, SiteId, Span};

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $role:ident),* $(,)? })*) => {
        /// One instruction. Fields are laid out in order, so the narrow ones come first.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $name { $($field: operand_type!($role)),* }),*
        }

        impl Op {
            pub fn name(&self) -> &'static str {
                match self {
                    $(Op::$name { .. } => stringify!($name)),*
                }
            }

            /// Reports the registers that the instruction reads and writes, and where it may jump.
            pub fn effects(&self, visit: &mut dyn FnMut(Effect)) {
                match *self {
                    $(Op::$name { $($field),* } => { $(operand_effects!($role, $field, visit);)* })*
                }
            }

            /// The constant that the instruction uses, itself or through its site.
            pub fn constant(&self, sites: &[ConstantId]) -> Option<ConstantId> {
                match *self {
                    $(Op::$name { $($field),* } => None$(.or(operand_constant!($role, $field, sites)))*,)*
                }
            }

            /// The offset by which the instruction may jump.
            pub fn target_mut(&mut self) -> Option<&mut i32> {
                match self {
                    $(Op::$name { $($field),* } => None$(.or(operand_target!($role, $field)))*,)*
                }
            }
        }
    };
}

opcodes! {
    Move { dst: Out, src: In }
    LoadInt { dst: Out, value: i32 }
    LoadBool { value: bool, dst: Out }
    LoadUndefined { dst: Out }
    LoadNull { dst: Out }
    /// The marker of a binding that is not yet initialized, or of an elision in an array literal.
    LoadHole { dst: Out }
    /// A number, string or BigInt.
    LoadConstant { dst: Out, constant: ConstantId }
    /// Sets all the registers to `undefined`.
    Clear { regs: Outs }
    /// Throws a ReferenceError for the binding called `name` if `src` is the hole.
    CheckInitialized { src: In, name: ConstantId }

    Add { dst: Out, a: In, b: In }
    Sub { dst: Out, a: In, b: In }
    Mul { dst: Out, a: In, b: In }
    Div { dst: Out, a: In, b: In }
    Rem { dst: Out, a: In, b: In }
    Pow { dst: Out, a: In, b: In }
    And { dst: Out, a: In, b: In }
    Or { dst: Out, a: In, b: In }
    Xor { dst: Out, a: In, b: In }
    Shl { dst: Out, a: In, b: In }
    Sar { dst: Out, a: In, b: In }
    Shr { dst: Out, a: In, b: In }
    AddImm { dst: Out, a: In, imm: i32 }
    SubImm { dst: Out, a: In, imm: i32 }
    MulImm { dst: Out, a: In, imm: i32 }
    DivImm { dst: Out, a: In, imm: i32 }
    RemImm { dst: Out, a: In, imm: i32 }
    AndImm { dst: Out, a: In, imm: i32 }
    OrImm { dst: Out, a: In, imm: i32 }
    XorImm { dst: Out, a: In, imm: i32 }
    ShlImm { dst: Out, a: In, imm: i32 }
    SarImm { dst: Out, a: In, imm: i32 }
    ShrImm { dst: Out, a: In, imm: i32 }
    /// ToNumeric, plus one.
    Increment { dst: Out, src: In }
    Decrement { dst: Out, src: In }
    Negate { dst: Out, src: In }
    BitNot { dst: Out, src: In }
    Not { dst: Out, src: In }
    ToNumber { dst: Out, src: In }
    ToNumeric { dst: Out, src: In }
    /// Templates are `ToString` and `Add`.
    ToString { dst: Out, src: In }
    /// Converts an object to a string or symbol, once, before a compound assignment. Primitives pass unchanged.
    /// If the `object` to be indexed is nullish, that is reported before any conversion.
    ToPropertyKey { dst: Out, src: In, object: In }
    TypeOf { dst: Out, src: In }
    /// `typeof src === "..."`.
    IsType { kind: TypeName, dst: Out, src: In }
    /// A comparison whose result is needed as a value.
    Compare { comparison: Comparison, dst: Out, a: In, b: In }
    InstanceOf { dst: Out, value: In, constructor: In }
    HasProperty { dst: Out, key: In, object: In }

    /// The header of a loop, whose instructions are exactly those from here up to `length` further on. Every
    /// backward jump goes to a header, and no jump from outside enters a loop elsewhere. A loop with a simple
    /// condition tests it once before the header and then at the bottom.
    Loop { length: u32 }
    Jump { target: Target }
    /// Each conditional jump is taken if its test gives `when`.
    JumpTruthy { when: bool, src: In, target: Target }
    /// Tests for `null` or `undefined`; also serves `== null`.
    JumpNullish { when: bool, src: In, target: Target }
    JumpUndefined { when: bool, src: In, target: Target }
    JumpNull { when: bool, src: In, target: Target }
    JumpLt { when: bool, a: In, b: In, target: Target }
    JumpLe { when: bool, a: In, b: In, target: Target }
    JumpGt { when: bool, a: In, b: In, target: Target }
    JumpGe { when: bool, a: In, b: In, target: Target }
    JumpEq { when: bool, a: In, b: In, target: Target }
    JumpStrictEq { when: bool, a: In, b: In, target: Target }
    JumpLtImm { when: bool, a: In, imm: i32, target: Target }
    JumpLeImm { when: bool, a: In, imm: i32, target: Target }
    JumpGtImm { when: bool, a: In, imm: i32, target: Target }
    JumpGeImm { when: bool, a: In, imm: i32, target: Target }
    JumpEqImm { when: bool, a: In, imm: i32, target: Target }
    JumpStrictEqImm { when: bool, a: In, imm: i32, target: Target }
    /// Jumps forward through [`Bytecode::switches`](super::Bytecode::switches).
    Switch { src: In, table: u32 }
    /// In a frame made by a construct call, a result that is no object is replaced by `this`.
    Return { src: In }
    Throw { src: In }

    /// Calls with `this` undefined.
    Call { dst: Out, frame: PlainCall }
    CallMethod { dst: Out, frame: MethodCall }
    /// Makes `this` for a base constructor; a derived one gets the hole, and checks its own result.
    Construct { dst: Out, frame: ConstructCall }
    /// `new`: `Construct` with the callee as `new.target`.
    New { dst: Out, frame: PlainCall }
    /// The frame's one argument is an array without holes, which holds the real arguments.
    CallSpread { dst: Out, frame: MethodCall }
    ConstructSpread { dst: Out, frame: ConstructCall }
    /// Boxes a primitive `this` in sloppy code, or replaces a nullish one with the global object.
    CoerceThis { this: InOut }
    LoadNewTarget { dst: Out }
    /// An array of the arguments from index `skip` on. A function that needs both this and an `arguments` object
    /// takes all its arguments this way first.
    CollectArguments { dst: Out, skip: u16 }

    /// A name that no scope declares: the realm's lexical declarations, then the global object.
    GetGlobal { or_undefined: bool, dst: Out, site: SiteId }
    SetGlobal { strict: bool, src: In, site: SiteId }
    /// The scope that the callee closes over. A function keeps each scope of its own in a register.
    LoadOuterScope { dst: Out }
    /// `layout` indexes [`Bytecode::scopes`](super::Bytecode::scopes).
    NewScope { dst: Out, parent: In, layout: u32 }
    /// A copy of the scope for the next iteration of a `for` loop.
    CloneScope { scope: InOut }
    /// Reading the hole throws a ReferenceError.
    GetScoped { dst: Out, scope: In, slot: u32 }
    /// Overwriting the hole throws a ReferenceError, unless this is the `init`ialization.
    SetScoped { init: bool, src: In, scope: In, slot: u32 }
    /// As `GetScoped`, in the scope `depth` parents above the one that the callee closes over.
    GetOuter { dst: Out, depth: u16, slot: u32 }
    SetOuter { init: bool, src: In, depth: u16, slot: u32 }
    /// `function` indexes [`Bytecode::functions`](super::Bytecode::functions). An arrow function finds `this`,
    /// `new.target` and `arguments` in a scope, like any other variable, and so does a method its home object.
    NewClosure { dst: Out, scope: In, function: u32 }

    /// The site's name is never an array index.
    GetProperty { dst: Out, object: In, site: SiteId }
    /// `GetProperty` into `dst`, and the object into the next register: a call's callee and `this`.
    GetMethod { dst: Out2, object: In, site: SiteId }
    /// `GetProperty` for the name `length`.
    GetLength { dst: Out, object: In, site: SiteId }
    SetProperty { strict: bool, object: In, src: In, site: SiteId }
    /// CreateDataPropertyOrThrow, for literals and class fields.
    DefineProperty { object: In, src: In, site: SiteId }
    GetElement { dst: Out, object: In, key: In }
    GetElementImm { dst: Out, object: In, index: u32 }
    SetElement { strict: bool, object: In, key: In, src: In }

    /// An object literal whose `keys` (a `Constant::Keys`) take their values from the registers.
    NewObject { dst: Out, values: Ins, keys: ConstantId }
    /// The values may be holes.
    NewArray { dst: Out, values: Ins }
    /// Appends a value or a hole to an array literal that is long or has a spread.
    AppendElement { array: In, src: In }
    /// A fresh deep copy of a `Constant::Array` or `Constant::Object`, or a new `Constant::RegExp`.
    NewLiteral { dst: Out, constant: ConstantId }

    /// Starts `for-in`. The state is the object, its keys and a position.
    ForInOpen { state: Out3, object: In }
    /// Gives the next key, or jumps, leaving `undefined` in `dst`.
    ForInNext { dst: Out, state: InOut3, done: Target }
    /// GetIterator. The state is the iterator and its `next` method; for an array whose iteration is unmodified it
    /// is the array and an int32 position. The state's first register is `undefined` once the iterator is done.
    IteratorOpen { state: Out2, iterable: In }
    /// IteratorStepValue: gives the next value, or jumps, leaving `undefined` in `dst`. It jumps at once if the
    /// iterator is done already. An exception from here must not close the iterator, so no closing handler may
    /// cover this instruction.
    IteratorNext { dst: Out, state: InOut2, done: Target }
    /// IteratorClose, unless the iterator is done. If `quiet`, errors are dropped, as when a throw is under way.
    IteratorClose { quiet: bool, state: In2 }

    /// Saves the frame in a generator or async function's `coroutine`, and returns `src` to whoever called or
    /// resumed it. `Resume` always follows.
    Suspend { coroutine: In, src: In }
    /// Receives the value sent by the resumer in `dst`, and its [`ResumeMode`] as an int32 in the next register.
    Resume { dst: Out2 }

    // The instructions from here on never branch, and touch only the registers that they name.

    /// Makes the coroutine of the running function, which is in `callee`, and in the next register what its caller
    /// receives: the generator, or the promise of an async function or module. A generator then suspends with that.
    /// Its first resumption is always `Next`. After that a `Suspend` is a `yield` unless it is marked otherwise,
    /// and it ends by `Return` or an exception. An async generator awaits for itself what it yields and returns.
    NewCoroutine { dst: Out2, callee: In }
    /// Arranges for the coroutine to be resumed, by `Next` or `Throw`, when `src` settles. `Suspend` follows, with
    /// what the caller receives.
    Await { coroutine: In, src: In }
    /// Marks the value of a generator's next `Suspend` as a result object, which `yield*` passes on as it is.
    Delegate { coroutine: In }
    /// Resolves or rejects an async function's promise. A `Return` of the promise follows, so it never throws.
    Settle { rejected: bool, coroutine: In, src: In }
    /// GetIterator without shortcuts: the iterator and its `next` method.
    GetIterator { is_async: bool, dst: Out2, iterable: In }
    /// Throws a TypeError unless `src` is an object.
    CheckIteratorResult { src: In }

    /// An empty list of the resources of `using` declarations, with no error.
    NewResources { dst: Out }
    /// AddDisposableResource.
    AddResource { is_async: bool, resources: In, src: In }
    /// Records an error, as a SuppressedError if there is one already.
    AddDisposalError { resources: In, src: In }
    /// Goes on with DisposeResources up to its next Await, and gives the value to await and `true`. At the end it
    /// throws the recorded error, or gives `undefined` and `false`.
    Dispose { dst: Out2, resources: In }

    /// Copies the `slot` of a module's scope, which has just been written, to every slot that imports it.
    Publish { module: In, slot: u32 }
    ImportMeta { dst: Out, module: In }
    /// `import()`. The referrer is the name of the running function's source.
    Import { dst: Out, specifier: In, options: In }

    /// Checks and creates [`Bytecode::globals`](super::Bytecode::globals). The functions close over `scope`.
    DeclareGlobals { scope: In }
    InitializeGlobal { src: In, name: ConstantId }
    /// Copies a function in a block to its global `var`, unless a global lexical declaration has the name.
    SetHoistedGlobal { src: In, name: ConstantId }
    DeleteGlobal { dst: Out, name: ConstantId }
    /// If `callee` is the realm's `eval` and `source` a string, replaces `callee` with the eval code, closed over
    /// `scope`. An ordinary call follows. `site` indexes [`Bytecode::evals`](super::Bytecode::evals).
    PrepareEval { callee: InOut, source: In, scope: In, site: u32 }
    /// An object without a prototype, for the variables that `eval` adds to a function.
    NewVariables { dst: Out }
    DeclareVariable { variables: In, name: ConstantId }
    ToObject { dst: Out, src: In }
    /// If `base` is still `undefined` and `object` binds the name, puts it in `base`; and in the next register too,
    /// as a call's `this`, if it is the object of a `with`.
    FindBinding { is_with: bool, base: InOut2, object: In, name: ConstantId }
    GetBinding { strict: bool, dst: Out, base: In, name: ConstantId }
    SetBinding { strict: bool, base: In, src: In, name: ConstantId }
    /// As `GetOuter` from `scope`, but gives the hole as it is.
    PeekScoped { dst: Out, scope: In, depth: u16, slot: u32 }
    /// Makes an `arguments` object of the array from `CollectArguments`, which is used up.
    NewArguments { strict: bool, dst: Out, values: In, callee: In }
    /// Replaces a new `arguments` object by one whose first `count` elements are the first slots of `scope`.
    MapArguments { arguments: InOut, scope: In, count: u16 }
    /// A copy of an array from `CollectArguments`, from index `skip` on.
    SliceArguments { dst: Out, values: In, skip: u16 }

    DeleteProperty { strict: bool, dst: Out, object: In, key: In }
    /// Defines a property of an object literal or a class.
    Define { definition: Definition, enumerable: bool, object: In, key: In, src: In }
    /// SetFunctionName, with the prefix of a getter or a setter.
    NameFunction { definition: Definition, function: In, key: In }
    /// `__proto__: src` in an object literal.
    SetLiteralPrototype { object: In, src: In }
    /// CopyDataProperties.
    CopyProperties { object: In, src: In, excluded: Ins }
    /// Appends the values of an iterable to an array literal.
    AppendSpread { array: In, iterable: In }
    /// Throws a TypeError if the subject of an object pattern is nullish.
    CheckDestructurable { src: In }
    /// The object of a `Constant::Template`, the same one each time.
    TemplateObject { dst: Out, constant: ConstantId }
    ThrowError { kind: ThrownError, message: ConstantId }

    /// A class's prototype object, and in the next register its constructor's prototype. `heritage` is the hole if
    /// there is no `extends`.
    NewPrototypes { dst: Out2, heritage: In }
    /// Links a class's constructor with the results of `NewPrototypes`.
    MakeClass { constructor: In, prototypes: In2 }
    /// The prototype of a home object or a constructor, neither of which is ever a proxy.
    GetPrototype { dst: Out, object: In }
    GetSuper { dst: Out, object: In, key: In, this: In }
    SetSuper { strict: bool, object: In, key: In, this: In, src: In }
    /// Throws a ReferenceError unless `this` is the hole.
    CheckThisUnbound { this: In }
    /// Throws unless `src`, which a derived constructor returns, is an object. The hole is a `this` not yet bound.
    CheckDerivedResult { src: In }
    NewPrivateName { dst: Out, description: ConstantId }
    /// The private operations throw a TypeError if the object lacks the name, or has it already when it is defined.
    GetPrivate { dst: Out, object: In, name: In, site: SiteId }
    SetPrivate { object: In, name: In, src: In, site: SiteId }
    DefinePrivate { object: In, name: In, src: In, site: SiteId }
    HasPrivate { dst: Out, object: In, name: In }
}

const _: () = assert!(size_of::<Op>() == 12);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ResumeMode {
    Next,
    Throw,
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Definition {
    Value,
    Getter,
    Setter,
}

impl Definition {
    /// What precedes the key in the name of the function.
    pub fn name_prefix(self) -> &'static str {
        match self {
            Definition::Value => "",
            Definition::Getter => "get ",
            Definition::Setter => "set ",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ThrownError {
    Type,
    Reference,
}

/// The results of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum TypeName {
    Undefined,
    Object,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Comparison {
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    StrictEq,
    StrictNe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Sar,
    Shr,
}

/// The right operand of an instruction that has an immediate form.
#[derive(Clone, Copy, Debug)]
pub enum Right {
    Reg(Reg),
    Imm(i32),
}

impl Op {
    /// Whether control can reach the next instruction from this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Op::Jump { .. } | Op::Switch { .. } | Op::Return { .. } | Op::Throw { .. })
    }

    /// The operator, destination and operands of a binary instruction.
    pub fn as_binary(&self) -> Option<(BinaryOp, Reg, Reg, Right)> {
        macro_rules! forms {
            ($($name:ident $immediate:ident),*) => {
                match *self {
                    $(Op::$name { dst, a, b } => Some((BinaryOp::$name, dst, a, Right::Reg(b))),
                      Op::$immediate { dst, a, imm } => Some((BinaryOp::$name, dst, a, Right::Imm(imm))),)*
                    Op::Pow { dst, a, b } => Some((BinaryOp::Pow, dst, a, Right::Reg(b))),
                    _ => None,
                }
            };
        }
        forms!(Add AddImm, Sub SubImm, Mul MulImm, Div DivImm, Rem RemImm, And AndImm, Or OrImm, Xor XorImm,
            Shl ShlImm, Sar SarImm, Shr ShrImm)
    }

    /// The comparison, operands, and the result on which a compare-and-branch instruction jumps.
    pub fn as_compare_jump(&self) -> Option<(Comparison, Reg, Right, bool)> {
        macro_rules! forms {
            ($($comparison:ident $name:ident $immediate:ident),*) => {
                match *self {
                    $(Op::$name { when, a, b, .. } => Some((Comparison::$comparison, a, Right::Reg(b), when)),
                      Op::$immediate { when, a, imm, .. } => Some((Comparison::$comparison, a, Right::Imm(imm), when)),)*
                    _ => None,
                }
            };
        }
        forms!(Lt JumpLt JumpLtImm, Le JumpLe JumpLeImm, Gt JumpGt JumpGtImm, Ge JumpGe JumpGeImm,
            Eq JumpEq JumpEqImm, StrictEq JumpStrictEq JumpStrictEqImm)
    }
}
