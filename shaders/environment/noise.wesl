// Tiling noise: its slopes in red and green, its value in blue, and the billows of clouds in alpha.

@group(0) @binding(3) var noise_sampler: sampler;
@group(0) @binding(4) var noise: texture_2d<f32>;
