#[derive(Debug, clap::Args)]
pub struct WindowArgs {
    #[command(flatten)]
    scene: crate::scene::SceneArgs,
}
pub fn run(args: WindowArgs) -> anyhow::Result<()> {
    crate::render::run(&args.scene.into())
}
