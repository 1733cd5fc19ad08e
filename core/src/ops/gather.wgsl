// Moves elements of any number of words by index. A thread moves one word.

struct Sizes {
    indices: u32,
    words: u32,
    // The number of elements that the indices may point at.
    limit: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage> indices: array<u32>;
@group(0) @binding(2) var<storage> input: array<u32>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;
@group(0) @binding(4) var<storage, read_write> skipped: array<atomic<u32>>;
// For each element of a scatter's output, the last element of the input that goes there.
@group(0) @binding(5) var<storage, read_write> winners: array<atomic<u32>>;

struct Word {
    element: u32,
    within: u32,
    index: u32,
    moves: bool,
}

// This thread's word. The first word of an element whose index is out of range counts it.
fn word_of(place: Place) -> Word {
    let word = item_of(place, 0u, 1u);
    let element = word / sizes.words;
    if element >= sizes.indices {
        return Word();
    }
    let index = indices[element];
    let within = word - element * sizes.words;
    if index >= sizes.limit && within == 0u {
        atomicAdd(&skipped[0], 1u);
    }
    return Word(element, within, index, index < sizes.limit);
}

@compute @workgroup_size(THREADS)
fn gather(place: Place) {
    let word = word_of(place);
    if word.moves {
        output[word.element * sizes.words + word.within] = input[word.index * sizes.words + word.within];
    }
}

@compute @workgroup_size(THREADS)
fn pick_winners(place: Place) {
    let element = item_of(place, 0u, 1u);
    if element < sizes.indices && indices[element] < sizes.limit {
        atomicMax(&winners[indices[element]], element);
    }
}

@compute @workgroup_size(THREADS)
fn scatter(place: Place) {
    let word = word_of(place);
    if word.moves && atomicLoad(&winners[word.index]) == word.element {
        output[word.index * sizes.words + word.within] = input[word.element * sizes.words + word.within];
    }
}
