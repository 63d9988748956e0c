//! A field that a derive cannot take is one error, and the uses of its type are none.
use einkorn::prelude::*;

#[derive(Clone, Copy)]
struct Bare(u32);

#[derive(Clone, Copy, Element)]
struct Particle {
    mass: f32,
    partner: Option<u32>,
}

#[derive(Clone, Copy, Element)]
struct Walker {
    place: f32,
    generator: Bare,
}

#[derive(Clone, Copy, Element)]
enum Event {
    Born(Bare),
    Died,
}

#[derive(Capture)]
struct Field<'a> {
    name: String,
    values: &'a ViewRef<f32, 1>,
}

fn uses(space: &Space, walkers: &mut ViewRef<Walker, 1>, event: Event, field: &Field) -> einkorn::Result<()> {
    let particles = View::<Particle, 1>::zeros(space, "particles", [4])?;
    space.parallel_for("walk", 0..4, kernel!(|i| {
        let whole = field;
        if let Event::Died = event {
            walkers[i].place += particles[i].mass * whole.values[i];
        }
    }))
}

fn main() {}
