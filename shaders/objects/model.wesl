// A model's vertices, and its instances.

// As in `meshes.rs`.
struct ModelVertex {
    @location(0) position: vec3f,
    @location(1) normal_and_translucency: vec4f,
    @location(2) uv: vec2f,
    @location(3) colour_and_roughness: vec4f,
    @location(4) emissive_and_variety: vec4f,
    // The layers of its colour, normal and emissive maps, and the alpha under which it is cut away, out of 255.
    @location(5) maps_and_cutoff: vec4u,
}

// As in `calls.rs`.
struct Instance {
    // The rows of its transform.
    @location(6) x: vec4f,
    @location(7) y: vec4f,
    @location(8) z: vec4f,
    // How far it rises to meet the drawn ground, its share of the pixels while it gives way to another level, and a
    // number from −1 to 1 that is its own.
    @location(9) lift_share_and_luck: vec3f,
    // Its list of lamps or, in a lamp's shadow map, its face.
    @location(10) lamps_or_face: u32,
}

fn placed(vertex: ModelVertex, instance: Instance) -> vec3f {
    return vec4f(vertex.position, 1.0) * mat3x4f(instance.x, instance.y, instance.z);
}
