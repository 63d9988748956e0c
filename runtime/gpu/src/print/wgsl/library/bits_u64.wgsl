// A u64 as two words, low one first. Vulkan counts and reverses bits only in 32-bit words.

fn join_u64(halves: vec2<u32>) -> u64 {
    return u64(halves.x) | (u64(halves.y) << 32u);
}

fn halves_u64(x: u64) -> vec2<u32> {
    return vec2(u32(x), u32(x >> 32u));
}

fn count_ones_u64(x: u64) -> u32 {
    let counts = countOneBits(halves_u64(x));
    return counts.x + counts.y;
}

fn leading_zeros_u64(x: u64) -> u32 {
    let counts = countLeadingZeros(halves_u64(x));
    return select(counts.y, 32u + counts.x, counts.y == 32u);
}

fn trailing_zeros_u64(x: u64) -> u32 {
    let counts = countTrailingZeros(halves_u64(x));
    return select(counts.x, 32u + counts.y, counts.x == 32u);
}

fn reverse_bits_u64(x: u64) -> u64 {
    return join_u64(reverseBits(halves_u64(x)).yx);
}
