// Additions to a crowded bin would queue at its word of the result. So the first bins that a group adds to,
// which are likely to include the crowded ones, each claim a slot in scratch.

override CARRY_SLOTS: u32;

struct Carry {
    // One more than the bin that has claimed the slot.
    owner: atomic<u32>,
    total: atomic<u32>,
}

var<workgroup> carries: array<Carry, CARRY_SLOTS>;

fn settle(slice: Slice, bin: u32, amount: u32) {
    let claim = atomicCompareExchangeWeak(&carries[bin % CARRY_SLOTS].owner, 0u, bin + 1u);
    if claim.exchanged || claim.old_value == bin + 1u {
        atomicAdd(&carries[bin % CARRY_SLOTS].total, amount);
    } else {
        atomicAdd(&counts[slice.first + bin], amount);
    }
}

fn flush_carries(place: Place, slice: Slice) {
    for (var slot = place.thread; slot < CARRY_SLOTS; slot += GROUP) {
        let owner = atomicLoad(&carries[slot].owner);
        if owner > 0u {
            atomicAdd(&counts[slice.first + owner - 1u], atomicLoad(&carries[slot].total));
        }
    }
}
