//! Calls that between them reach every kernel variant of every built-in operation.

use onchip_core::ops::*;
use onchip_core::{DType, Float, Number, Region, Result, Schedule};

type Calls = Schedule<'static>;

/// Enough items for several levels of any algorithm, and for staging to pay.
const ITEMS: u64 = 1 << 26;

fn array(dtype: DType, len: u64) -> Region<'static> {
    Region::unallocated(len * dtype.bytes())
}

fn words(len: u64) -> Region<'static> {
    array(DType::U32, len)
}

/// Adds every call to a schedule, which is never run.
pub fn add_all(calls: &mut Calls) -> Result<()> {
    numbers::<u32>(calls)?;
    numbers::<i32>(calls)?;
    floats::<f32>(calls)?;
    floats::<f64>(calls)?;
    indices(calls)
}

fn numbers<T: Number>(calls: &mut Calls) -> Result<()> {
    use Reduction::*;
    let dtype = T::DTYPE;
    let input = array(dtype, ITEMS);
    let kinds = [Sum, Dot, Min, Max, ArgMin, ArgMax, Norm1, Norm2, NormMax];
    for &kind in &kinds[..if dtype.is_float() { 9 } else { 6 }] {
        let output = Region::unallocated(kind.output_bytes(dtype));
        calls.add(Reduce { kind, dtype, input, other: input, rows: 1, output })?;
    }
    for count in [256, 100_000, 400_000, 1 << 22] {
        let (axis, _) = Bins::make_edges::<T>(count, 0.0, 1e7)?;
        for axis in [axis, Axis { margin: 3.0, ..axis }] {
            let bins = Bins { count, low: 0.0, high: 1e7, axis, edges: array(dtype, count + 1) };
            calls.add(Histogram { bins, samples: input, output: words(count) })?;
            let (dtype, samples) = (if dtype.is_float() { dtype } else { DType::F32 }, input);
            let (weights, output) = (array(dtype, ITEMS), array(dtype, count));
            calls.add(WeightedHistogram { bins, samples, dtype, weights, output })?;
        }
    }
    for flag in [false, true] {
        calls.add(Scan { dtype, inclusive: flag, input, output: input })?;
        for columns in [64, 128, 1024, 8192, 1 << 17, 1 << 25, ITEMS] {
            let output = if flag { words(ITEMS) } else { input };
            calls.add(Sort { dtype, input, rows: ITEMS / columns, indices: flag, output })?;
        }
    }
    Ok(())
}

fn floats<T: Float>(calls: &mut Calls) -> Result<()> {
    numbers::<T>(calls)?;
    tables::<T>(calls)?;
    let dtype = T::DTYPE;
    let (long, points) = (array(dtype, ITEMS), array(dtype, 3 * ITEMS));

    let vector = array(dtype, 1 << 13);
    for (beta, b) in [(0.0, None), (1.0, None), (1.0, Some(vector))] {
        let update = Update { dtype, alpha: 1.0, x: vector, beta, b, y: vector };
        for transposed in [false, true] {
            calls.add(Gemv {
                a: long,
                rows: 1 << 13,
                columns: 1 << 13,
                leading: 1 << 13,
                transposed,
                update,
            })?;
        }
        let offsets = words((1 << 13) + 1);
        for longest_row in [5, 100, 1 << 13] {
            calls.add(Spmv {
                offsets,
                columns: words(ITEMS),
                values: long,
                width: 1 << 13,
                longest_row,
                tile_rows: words(ITEMS),
                update,
            })?;
        }
    }
    for input in [None, Some(points)] {
        calls.add(Transform { dtype, matrix: [[1.0; 4]; 3], input, output: points })?;
    }
    calls.add(Interleave { dtype, planes: [long; 3], output: points })?;
    calls.add(Deinterleave { dtype, input: points, planes: [long; 3] })?;

    let scalar = Some(array(dtype, 1));
    let alpha = Coefficient { factor: 2.0, numerator: scalar, denominator: scalar, guarded: true };
    for combination in [Combination::First, Combination::Product, Combination::Quotient] {
        calls.add(Elementwise { dtype, combination, alpha, x: long, other: long, beta: alpha, y: long })?;
    }
    for weights in [None, Some(long)] {
        let (offsets, pixels, means, counts) = (words(101), words(ITEMS), array(dtype, 100), words(100));
        calls.add(RadialMean {
            dtype,
            offsets,
            pixels,
            image_len: ITEMS,
            image: long,
            weights,
            means,
            counts,
        })?;
    }
    let (axes, faces) = CellAxis::make::<T>(&[0.0; 3], &[1.0; 3], &[8; 3])?;
    let (axes, faces, output) = (axes.leak(), array(dtype, faces.len() as u64), words(ITEMS));
    calls.add(PointsToCells { axes, faces, components: 3, points, output, skipped: Some(words(1)) })
}

fn tables<T: Float>(calls: &mut Calls) -> Result<()> {
    let image = array(T::DTYPE, ITEMS);
    // Even, nearly even and uneven knots, of which all, some or none fit on chip.
    let spacings: [fn(f64) -> f64; 3] = [|i| i, |i| i + i % 2.0 / 8.0, |i| i * i];
    for (knot, len) in
        spacings.into_iter().flat_map(|knot| [3000u32, 12_000, 1_000_000].map(|len| (knot, len)))
    {
        let entries = array(T::DTYPE, len.into());
        let knots: Vec<T> = (0..len).map(|i| T::of_f64(knot(f64::from(i)))).collect();
        let (axis, step) = Table::check_knots(&knots, knots.len(), None)?;
        let table = Table { axis, step, knots: entries, values: entries, outside: step };
        calls.add(Interp { table, queries: image, output: image })?;
        let (width, height) = (1 << 13, 1 << 13);
        calls.add(Radial { table, width, height, center: [0.0; 2], pixel_size: 1.0, output: image })?;
    }
    Ok(())
}

fn indices(calls: &mut Calls) -> Result<()> {
    let (items, cell_count) = (words(ITEMS), 1 << 20);
    calls.add(CellList { cells: items, cell_count, offsets: words(cell_count + 1), order: items })?;
    let (slots, counts, lost) = (words(8 * cell_count), words(cell_count), words(4));
    calls.add(Slots {
        cells: items,
        cell_count,
        capacity: 8,
        radius: 3,
        wrap: false,
        slots,
        counts,
        lost,
    })?;
    calls.add(Fill::new(&[1; 4], items))?;
    let moved =
        Indexed { element_bytes: 4, indices: items, input: items, output: items, skipped: Some(words(1)) };
    calls.add(Gather(moved))?;
    calls.add(Scatter(moved))
}
