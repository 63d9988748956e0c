//! The workloads, their sizes, and the figures derived from a run.

use clap::ValueEnum;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Workload {
    Copy,
    Triad,
    Dot,
    Scan,
    Histogram,
    Scatter,
    Stencil,
    Transpose,
    Spmv,
    Cg,
    Elements,
    Nbody,
    Launch,
    LaunchFence,
    ReduceSmall,
    Box27,
    Courant,
    Lattice,
    Rates,
    Lookup,
    Gups,
    Escape,
    Deposit,
    Form,
    Tiles,
    Steps,
    Temporary,
    RoundTrip,
    StepsGraph,
    RoundTripPinned,
}

/// Each has a mean of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Basic,
    Applications,
    /// An application kernel with a feature that its peer does not use.
    Extras,
}

pub const HISTOGRAM_BINS: usize = 256;
pub const SCATTER_BINS: usize = 1 << 20;
pub const CG_ITERATIONS: usize = 50;
/// The length of the view in the three latency workloads.
pub const LATENCY_ITEMS: usize = 1024;
/// How many launches make one sample of a latency workload.
pub const LATENCY_BATCH: usize = 1000;
/// What `launch` and `launch-fence` add to each element between them, and so the input of `reduce-small`.
pub const LATENCY_TOTAL: f64 = (2 * crate::timing::ROUNDS * LATENCY_BATCH) as f64;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub stream: usize,
    pub stencil_side: usize,
    pub transpose_side: usize,
    pub spmv_side: usize,
    pub cg_side: usize,
    pub elements: usize,
    pub element_order: usize,
    pub bodies: usize,
    pub sources: usize,
    pub box_side: usize,
    pub lattice_side: usize,
    pub cells: usize,
    pub table_points: usize,
    pub particles: usize,
    pub mesh_side: usize,
    pub form_side: usize,
    pub tiled_side: usize,
    pub steps_side: usize,
}

impl Sizes {
    pub const LARGE: Self = Self {
        stream: 1 << 27,
        stencil_side: 512,
        transpose_side: 8192,
        spmv_side: 160,
        cg_side: 64,
        elements: 1 << 20,
        element_order: 8,
        bodies: 1 << 20,
        sources: 2048,
        box_side: 400,
        lattice_side: 200,
        cells: 1 << 26,
        table_points: 1 << 20,
        particles: 1 << 25,
        mesh_side: 128,
        form_side: 16384,
        tiled_side: 4096,
        steps_side: 256,
    };

    pub const SMALL: Self = Self {
        stream: 1 << 25,
        stencil_side: 320,
        transpose_side: 4096,
        spmv_side: 100,
        cg_side: 32,
        elements: 1 << 18,
        bodies: 1 << 15,
        box_side: 256,
        lattice_side: 120,
        cells: 1 << 23,
        particles: 1 << 23,
        form_side: 4096,
        tiled_side: 1024,
        ..Self::LARGE
    };

    /// With about `scale` times the elements in each workload.
    pub fn times(self, scale: u8) -> Self {
        let side = |side: usize, rank: f64| (side as f64 * f64::from(scale).powf(rank.recip())).round() as usize;
        Self {
            stream: side(self.stream, 1.0),
            stencil_side: side(self.stencil_side, 3.0),
            transpose_side: side(self.transpose_side, 2.0),
            spmv_side: side(self.spmv_side, 3.0),
            cg_side: side(self.cg_side, 3.0),
            elements: side(self.elements, 1.0),
            bodies: side(self.bodies, 1.0),
            box_side: side(self.box_side, 3.0),
            lattice_side: side(self.lattice_side, 3.0),
            cells: side(self.cells, 1.0),
            particles: side(self.particles, 1.0),
            form_side: side(self.form_side, 2.0),
            tiled_side: side(self.tiled_side, 2.0).next_multiple_of(32),
            steps_side: side(self.steps_side, 2.0),
            ..self
        }
    }
}

/// What one run of a workload gives.
pub struct Outcome {
    pub micros: f64,
    /// Every value computed, in row-major order. A scan's total comes last.
    pub output: Vec<f64>,
}

impl Workload {
    pub fn group(self) -> Group {
        match self {
            Self::StepsGraph | Self::RoundTripPinned => Group::Extras,
            _ if self as u8 >= Self::Box27 as u8 => Group::Applications,
            _ => Group::Basic,
        }
    }

    /// The least traffic to and from memory, or 0 where that is not what the workload measures.
    pub fn bytes(self, sizes: &Sizes) -> usize {
        match self {
            Self::Copy | Self::Dot | Self::Scan => 16 * sizes.stream,
            Self::Triad => 24 * sizes.stream,
            Self::Histogram => 4 * sizes.stream,
            Self::Scatter => 12 * sizes.stream,
            Self::Stencil => 16 * sizes.stencil_side.pow(3),
            Self::Transpose => 16 * sizes.transpose_side.pow(2),
            Self::Spmv => 12 * (3 * sizes.spmv_side - 2).pow(3) + 20 * sizes.spmv_side.pow(3),
            Self::Elements => 16 * sizes.elements * sizes.element_order.pow(2),
            _ => 0,
        }
    }

    /// The one number by which two programs' results are compared.
    pub fn check_value(self, output: &[f64]) -> f64 {
        match self {
            Self::Scan => output[output.len() - 1],
            Self::Histogram => output[..HISTOGRAM_BINS / 2].iter().sum(),
            Self::Launch | Self::LaunchFence => 0.0,
            Self::Courant | Self::Form => output[0],
            _ if self.group() == Group::Basic => output.iter().sum(),
            _ => output.iter().map(|value| value * value).sum(),
        }
    }

    /// The relative difference allowed between two programs' check values.
    pub fn check_tolerance(self) -> f64 {
        if self == Self::Nbody || self.group() != Group::Basic { 1e-4 } else { 1e-6 }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
