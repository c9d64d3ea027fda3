// Tiling noise: its slopes in red and green, and its value in blue.

@group(0) @binding(3) var noise_sampler: sampler;
@group(0) @binding(4) var noise: texture_2d<f32>;
