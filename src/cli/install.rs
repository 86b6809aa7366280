use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<Exit> {
    crate::refuse!("`install` is not built yet")
}
