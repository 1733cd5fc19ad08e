//! Reads a kernel's parameter sizes from its PTX.
//!
//! The driver can tell them only since CUDA 12.4, and only by a probe that ends in an error, which
//! compute-sanitizer would report in users' programs.

/// The size in bytes of each parameter of the kernel with this symbol, if the text is understood.
pub(crate) fn parameter_sizes(ptx: &str, symbol: &str) -> Option<Vec<usize>> {
    let (_, rest) = ptx.split_once(&format!(".entry {symbol}("))?;
    let (list, _) = rest.split_once(')')?;
    list.split(',').filter(|parameter| !parameter.trim().is_empty()).map(size).collect()
}

/// The size of `.param .u64 name` or `.param .align 4 .b8 name[12]`.
fn size(parameter: &str) -> Option<usize> {
    let bits = |word: &str| word.strip_prefix('.')?.strip_prefix(['b', 'f', 's', 'u'])?.parse::<usize>().ok();
    let count = match parameter.split_once('[') {
        Some((_, rest)) => rest.trim_end().strip_suffix(']')?.parse().ok()?,
        None => 1,
    };
    Some(parameter.split_whitespace().find_map(bits)? / 8 * count)
}

#[cfg(test)]
mod tests {
    use super::parameter_sizes;

    const PTX: &str = ".visible .entry k2()\n{\n}\n.visible .entry k(\n\t.param .u64 .ptr .align 1 k_param_0,
        .param .f32 k_param_1,\n\t.param .align 4 .b8 k_param_2[12],\n\t.param .u8 k_param_3\n)\n{\n}";

    #[test]
    fn pointers_scalars_and_structs_have_their_sizes() {
        assert_eq!(parameter_sizes(PTX, "k"), Some(vec![8, 4, 12, 1]));
        assert_eq!(parameter_sizes(PTX, "k2"), Some(vec![]));
    }

    #[test]
    fn unknown_text_gives_no_sizes() {
        assert_eq!(parameter_sizes(PTX, "j"), None);
        assert_eq!(parameter_sizes(".entry k(.param .texref t)", "k"), None);
    }
}
