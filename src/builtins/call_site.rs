//! `Error.prepareStackTrace`, through which packages learn their callers, as they do under V8.

use crate::runtime::{Args, Attrs, Descriptor, Intrinsic, JsResult, List, Member, Object, StackFrame, Value, Vm};
use crate::{class, throw, traced};

traced! {
    struct CallSite {
        frame: StackFrame,
    }

    #[derive(Default)]
    struct Preparation {
        prototype: Option<Object>,
        /// The errors that the script's function makes itself get the plain stack.
        is_under_way: bool,
    }
}

class!(CallSite, "CallSite");

/// A frame keeps neither its receiver nor its function, so each reads as a plain call in strict code.
static METHODS: &[Member] = &[
    Member::method("getFileName", 0, file_name),
    Member::method("getScriptNameOrSourceURL", 0, file_name),
    Member::method("getFunctionName", 0, |vm, args| {
        let frame = frame(vm, args)?;
        let name = &frame.code.info.name;
        Ok(if name.is_empty() { Value::NULL } else { vm.string(name).into() })
    }),
    Member::method("getLineNumber", 0, |vm, args| Ok(frame(vm, args)?.line_column().0.into())),
    Member::method("getColumnNumber", 0, |vm, args| Ok(frame(vm, args)?.line_column().1.into())),
    Member::method("toString", 0, |vm, args| frame(vm, args).map(|frame| vm.string(&frame.to_string()).into())),
    Member::method("getThis", 0, |_, _| Ok(Value::UNDEFINED)),
    Member::Alias("getFunction", "getThis"),
    Member::Alias("getEvalOrigin", "getThis"),
    Member::method("getTypeName", 0, |_, _| Ok(Value::NULL)),
    Member::Alias("getMethodName", "getTypeName"),
    Member::Alias("getPromiseIndex", "getTypeName"),
    Member::method("isToplevel", 0, |_, _| Ok(Value::TRUE)),
    Member::method("isNative", 0, |_, _| Ok(Value::FALSE)),
    Member::Alias("isEval", "isNative"),
    Member::Alias("isConstructor", "isNative"),
    Member::Alias("isAsync", "isNative"),
    Member::Alias("isPromiseAll", "isNative"),
];

fn frame(vm: &mut Vm, args: Args) -> JsResult<StackFrame> {
    match args.this().as_object().and_then(|object| object.data::<CallSite>(vm)) {
        Some(site) => Ok(site.frame),
        None => throw!(vm, TypeError, "The receiver is not a call site"),
    }
}

fn file_name(vm: &mut Vm, args: Args) -> JsResult<Value> {
    frame(vm, args).map(|frame| vm.string(&frame.code.info.source.name).into())
}

/// If the script has set `Error.prepareStackTrace`, makes its result the `stack` of `error`.
pub fn prepare_stack(vm: &mut Vm, error: Object, hidden: Option<Object>) -> JsResult<()> {
    let constructor = vm.intrinsic(Intrinsic::Error);
    let prepare = constructor.peek(vm, "prepareStackTrace").filter(|prepare| prepare.is_callable());
    let Some(prepare) = prepare.filter(|_| !vm.state::<Preparation>().is_under_way) else { return Ok(()) };
    let prototype = vm.state::<Preparation>().prototype.unwrap_or_else(|| {
        let prototype = vm.new_object();
        prototype.add_members(vm, METHODS);
        prototype
    });
    let sites = List::new(vm);
    for frame in vm.reported_frames(hidden) {
        let site = Object::new(vm, Some(prototype), CallSite { frame });
        sites.push(vm, site);
    }
    *vm.state() = Preparation { prototype: Some(prototype), is_under_way: true };
    let stack = vm.call(prepare, constructor, &[error.into(), sites.as_array().into()]);
    vm.state::<Preparation>().is_under_way = false;
    let key = vm.key("stack");
    error.define_own_property(vm, key, Descriptor::data(stack?, Attrs::HIDDEN)).map(drop)
}
