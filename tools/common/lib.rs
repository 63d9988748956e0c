//! The `--backend` option of the tools that try every backend.

#[derive(clap::Args)]
pub struct Backends {
    /// A backend that must be available [default: all that are available]
    #[arg(long = "backend", value_name = "NAME")]
    named: Vec<String>,
}

impl Backends {
    /// Those that were named, or else all that are available. Prints why each of the others is skipped.
    pub fn names(self) -> Vec<String> {
        if !self.named.is_empty() {
            return self.named;
        }
        let mut available = Vec::new();
        for backend in einkorn::discover().backends {
            match backend.space {
                Ok(_) => available.push(backend.name.to_owned()),
                Err(reason) => println!("{}: skipped: {reason}", backend.name),
            }
        }
        available
    }
}
