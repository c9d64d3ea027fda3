// The layer of cumulus, as both the sky and the shadows see it. Lengths are in repeats of the noise that shapes it.

struct CloudLayer {
    // The place on the noise that is straight above the origin.
    overhead: vec2f,
    per_metre: f32,
    // There is cloud wherever the billows exceed this.
    threshold: f32,
    // How far a ray toward the sun runs for each unit that it rises.
    slant: vec2f,
    // Of the clouds' bases, over the origin.
    height: f32,
    // The share of the sun that a thick cloud holds back.
    shade: f32,
}

const THICKNESS = 0.04;
// As in `cloud_layer.rs`. A ray meets the layer as if it rose by this much more, so the layer curves down to the horizon.
const CURVE = 0.09;
