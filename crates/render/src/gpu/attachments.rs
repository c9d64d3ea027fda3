//! What a pass draws into, and what those targets hold.

use wgpu::{LoadOp, Operations, StoreOp};

/// What a target's texels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    /// Values from 0 to 1, to show as they are.
    Encoded,
    /// Linear light of any brightness.
    Light,
    /// How many times each pixel was shaded.
    Counts,
    /// The bits of a terrain shadow's height and length.
    ShadowBlocks,
    /// A layer of the light map.
    LightMap {
        layer: u32,
    },
    /// This and the shadow maps are each a layer of a depth array.
    Depth {
        is_reversed: bool,
    },
    SunShadows {
        layer: u32,
    },
    LampShadows {
        layer: u32,
    },
}

/// A texture that a pass draws into, and that is cleared to a `T`.
#[derive(Clone, Copy)]
pub(crate) struct Attachment<'a, T> {
    pub view: &'a wgpu::TextureView,
    pub holds: Holds,
    pub(super) ops: Operations<T>,
}

impl<'a, T> Attachment<'a, T> {
    pub fn cleared(view: &'a wgpu::TextureView, holds: Holds, value: T) -> Self {
        Self { view, holds, ops: Operations { load: LoadOp::Clear(value), store: StoreOp::Store } }
    }

    fn split(self, is_first: bool, is_last: bool) -> Self {
        let load = if is_first { self.ops.load } else { LoadOp::Load };
        Self { ops: Operations { load, store: if is_last { self.ops.store } else { StoreOp::Store } }, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Attachments<'a> {
    pub colour: Option<Attachment<'a, wgpu::Color>>,
    /// Another colour target, which the inspector does not show.
    pub second: Option<Attachment<'a, wgpu::Color>>,
    pub depth: Option<Attachment<'a, f32>>,
}

impl<'a> Attachments<'a> {
    pub fn cleared(colour: &'a wgpu::TextureView, holds: Holds, background: wgpu::Color) -> Self {
        Self { colour: Some(Attachment::cleared(colour, holds, background)), second: None, depth: None }
    }

    /// Clears `view` to zero.
    pub fn with_second(self, view: &'a wgpu::TextureView) -> Self {
        Self { second: Some(Attachment::cleared(view, Holds::Encoded, wgpu::Color::TRANSPARENT)), ..self }
    }

    /// Clears `depth` to the far plane, and does not keep it.
    pub fn with_depth(self, depth: &'a wgpu::TextureView, is_reversed: bool) -> Self {
        let mut depth = Attachment::cleared(depth, Holds::Depth { is_reversed }, f32::from(!is_reversed));
        depth.ops.store = StoreOp::Discard;
        Self { depth: Some(depth), ..self }
    }

    /// For one of several passes that together do the work of this one.
    pub fn split(self, is_first: bool, is_last: bool) -> Self {
        let [colour, second] = [self.colour, self.second].map(|it| it.map(|it| it.split(is_first, is_last)));
        Self { colour, second, depth: self.depth.map(|depth| depth.split(is_first, is_last)) }
    }
}
