//! How each operation on `Real`s is recorded.

use std::cmp::Ordering;

use super::op::Op;
use super::recording::{Guard, Node, Recording, Tag, current};

/// Those of a `Real`.
#[derive(Clone, Copy)]
struct Parts {
    value: f64,
    tag: Tag,
}

/// Defines a function that the usual run of a model never calls.
///
/// The usual convention on x86-64 lets a call overwrite every float register, so even such a call
/// would keep a model's running sums in memory. That of Windows spares ten of them.
macro_rules! out_of_line {
    ($name:ident($($parameter:ident: $type:ty),*) -> $result:ty = $body:expr) => {
        #[cold]
        #[inline(never)]
        #[cfg(target_arch = "x86_64")]
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        pub(super) extern "win64-unwind" fn $name($($parameter: $type),*) -> $result { $body }

        #[cold]
        #[inline(never)]
        #[cfg(not(target_arch = "x86_64"))]
        pub(super) fn $name($($parameter: $type),*) -> $result { $body }
    };
}

out_of_line!(escape(tag: Tag) -> () = current(|own| {
    own.escaped.extend(own.index(tag).filter(|_| !own.overlooks));
}));
out_of_line!(record_apply(op: Op, x: f64, y: f64, x_tag: Tag, y_tag: Tag, value: f64) -> Tag =
    applied(op, Parts { value: x, tag: x_tag }, Parts { value: y, tag: y_tag }, value));

/// Makes `$name` call `$record` out of line. The numbers go in parts, which fit in registers.
macro_rules! entries {
    ($($name:ident $record:ident $result:ty),*) => {$(
        out_of_line!($name(x: f64, y: f64, x_tag: Tag, y_tag: Tag) -> $result =
            $record(Parts { value: x, tag: x_tag }, Parts { value: y, tag: y_tag }));
    )*};
}

entries!(record_add added Tag, record_sub subtracted Tag, record_mul multiplied Tag,
    record_div divided Tag, record_order compared Option<Ordering>);

/// Records the node that `make` chooses, given the operands' indices, unless both are constants.
#[inline(always)]
fn recorded(
    [x, y]: [Parts; 2],
    value: f64,
    make: impl FnOnce(&mut Recording, [Option<u32>; 2]) -> Node,
) -> Tag {
    current(|recording| {
        let indices = [recording.index(x.tag), recording.index(y.tag)];
        if indices == [None, None] {
            return 0;
        }
        let node = make(recording, indices);
        let index = recording.push(node, value);
        recording.tag(index)
    })
}

#[inline(always)]
fn applied(op: Op, x: Parts, y: Parts, value: f64) -> Tag {
    recorded([x, y], value, |recording, _| {
        Node::Apply(op, recording.node_of(x.value, x.tag), recording.node_of(y.value, y.tag))
    })
}

#[inline(always)]
fn added(x: Parts, y: Parts) -> Tag {
    recorded([x, y], x.value + y.value, |_, indices| match indices {
        [Some(x), Some(y)] => Node::Add(x, y),
        [Some(x), None] => Node::Shift(x, y.value),
        [_, y] => Node::Shift(y.unwrap_or_default(), x.value),
    })
}

#[inline(always)]
fn subtracted(x: Parts, y: Parts) -> Tag {
    recorded([x, y], x.value - y.value, |recording, indices| match indices {
        [Some(x), None] => Node::Shift(x, -y.value),
        [_, y] => Node::Sub(recording.node_of(x.value, x.tag), y.unwrap_or_default()),
    })
}

#[inline(always)]
fn multiplied(x: Parts, y: Parts) -> Tag {
    recorded([x, y], x.value * y.value, |_, indices| match indices {
        [Some(x), Some(y)] => Node::Apply(if x == y { Op::Square } else { Op::Mul }, x, y),
        [Some(x), None] => Node::Scale(x, y.value),
        [_, y] => Node::Scale(y.unwrap_or_default(), x.value),
    })
}

/// As a product, so that a replay inverts a divisor once however often it divides by it.
#[inline(always)]
fn divided(x: Parts, y: Parts) -> Tag {
    recorded([x, y], x.value / y.value, |recording, [top, bottom]| {
        let recip = bottom.map(|at| recording.push(Node::Apply(Op::Recip, at, at), 1.0 / y.value));
        match (top, recip) {
            (Some(top), Some(recip)) => Node::Apply(Op::Mul, top, recip),
            (Some(top), None) => Node::Scale(top, 1.0 / y.value),
            (None, recip) => Node::Scale(recip.unwrap_or_default(), x.value),
        }
    })
}

#[inline(always)]
fn compared(x: Parts, y: Parts) -> Option<Ordering> {
    let order = x.value.partial_cmp(&y.value);
    current(|recording| {
        if recording.index(x.tag) == recording.index(y.tag) {
            return order;
        }
        if recording.compares_tags {
            return None;
        }
        let (left, right) = (recording.node_of(x.value, x.tag), recording.node_of(y.value, y.tag));
        recording.guards.push(Guard { left, right, order });
        order
    })
}
