//! The name of the operation behind each of WGSL's operators and built-in functions.

use naga::{AtomicFunction, BinaryOperator, MathFunction, UnaryOperator};

pub(super) fn unary(operator: UnaryOperator) -> &'static str {
    match operator {
        UnaryOperator::Negate => "neg",
        UnaryOperator::LogicalNot => "not",
        UnaryOperator::BitwiseNot => "complement",
    }
}

pub(super) fn binary(operator: BinaryOperator) -> &'static str {
    use BinaryOperator as B;
    match operator {
        B::Add => "add",
        B::Subtract => "sub",
        B::Multiply => "mul",
        B::Divide => "div",
        B::Modulo => "rem",
        B::Equal => "eq",
        B::NotEqual => "ne",
        B::Less => "lt",
        B::LessEqual => "le",
        B::Greater => "gt",
        B::GreaterEqual => "ge",
        B::And | B::LogicalAnd => "and",
        B::InclusiveOr | B::LogicalOr => "or",
        B::ExclusiveOr => "xor",
        B::ShiftLeft => "shl",
        B::ShiftRight => "shr",
    }
}

/// The function in CUDA, and in OpenCL.
pub(super) fn atomic(function: AtomicFunction) -> (&'static str, &'static str) {
    use AtomicFunction as A;
    match function {
        A::Add => ("atomicAdd", "atomic_add"),
        A::Subtract => ("atomicSub", "atomic_sub"),
        A::And => ("atomicAnd", "atomic_and"),
        A::InclusiveOr => ("atomicOr", "atomic_or"),
        A::ExclusiveOr => ("atomicXor", "atomic_xor"),
        A::Min => ("atomicMin", "atomic_min"),
        A::Max => ("atomicMax", "atomic_max"),
        A::Exchange { compare: None } => ("atomicExch", "atomic_xchg"),
        A::Exchange { compare: Some(_) } => ("atomicCAS", "atomic_cmpxchg"),
    }
}

pub(super) fn function(function: MathFunction) -> &'static str {
    use MathFunction as M;
    match function {
        M::Abs => "abs",
        M::Min => "min",
        M::Max => "max",
        M::Clamp => "clamp",
        M::Saturate => "saturate",
        M::Cos => "cos",
        M::Cosh => "cosh",
        M::Sin => "sin",
        M::Sinh => "sinh",
        M::Tan => "tan",
        M::Tanh => "tanh",
        M::Acos => "acos",
        M::Asin => "asin",
        M::Atan => "atan",
        M::Atan2 => "atan2",
        M::Asinh => "asinh",
        M::Acosh => "acosh",
        M::Atanh => "atanh",
        M::Radians => "radians",
        M::Degrees => "degrees",
        M::Ceil => "ceil",
        M::Floor => "floor",
        M::Round => "rint",
        M::Fract => "fract",
        M::Trunc => "trunc",
        M::Modf => "modf",
        M::Frexp => "frexp",
        M::Ldexp => "ldexp",
        M::Exp => "exp",
        M::Exp2 => "exp2",
        M::Log => "log",
        M::Log2 => "log2",
        M::Pow => "pow",
        M::Dot => "dot",
        M::Dot4I8Packed => "dot4_signed",
        M::Dot4U8Packed => "dot4_unsigned",
        M::Outer => "outer",
        M::Cross => "cross",
        M::Distance => "distance",
        M::Length => "length",
        M::Normalize => "normalize",
        M::FaceForward => "face_forward",
        M::Reflect => "reflect",
        M::Refract => "refract",
        M::Sign => "sign",
        M::Fma => "fma",
        M::Mix => "mix",
        M::Step => "step",
        M::SmoothStep => "smoothstep",
        M::Sqrt => "sqrt",
        M::InverseSqrt => "rsqrt",
        M::Inverse => "inverse",
        M::Transpose => "transpose",
        M::Determinant => "determinant",
        M::QuantizeToF16 => "quantize",
        M::CountTrailingZeros => "trailing_zeros",
        M::CountLeadingZeros => "leading_zeros",
        M::CountOneBits => "count_ones",
        M::ReverseBits => "reverse_bits",
        M::ExtractBits => "extract_bits",
        M::InsertBits => "insert_bits",
        M::FirstTrailingBit => "lowest_bit",
        M::FirstLeadingBit => "highest_bit",
        M::Pack4x8snorm | M::Pack2x16snorm => "pack_snorm",
        M::Pack4x8unorm | M::Pack2x16unorm => "pack_unorm",
        M::Pack2x16float => "pack_float",
        M::Pack4xI8 | M::Pack4xU8 => "pack",
        M::Pack4xI8Clamp | M::Pack4xU8Clamp => "pack_clamped",
        M::Unpack4x8snorm => "unpack4_snorm",
        M::Unpack4x8unorm => "unpack4_unorm",
        M::Unpack2x16snorm => "unpack2_snorm",
        M::Unpack2x16unorm => "unpack2_unorm",
        M::Unpack2x16float => "unpack2_float",
        M::Unpack4xI8 => "unpack4_signed",
        M::Unpack4xU8 => "unpack4_unsigned",
    }
}
