//! Which device of a backend a process takes when it names none.

use crate::{Error, Result};
use einkorn_abi::settings::{DEVICE_ID, KOKKOS_DEVICE_ID, Setting};
use einkorn_abi::{Device, DeviceKind};

const NUMBERS: [Setting; 2] = [DEVICE_ID, KOKKOS_DEVICE_ID];

/// Where Open MPI, MVAPICH, MPICH, Slurm, Cray's PMI and PALS give a process its rank on the node.
const LOCAL_RANKS: [&str; 6] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "SLURM_LOCALID",
    "PMI_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
];

#[derive(Clone, Copy)]
pub(super) enum Placement {
    First,
    Number { variable: Setting, number: u32 },
    LocalRank(u32),
}

impl Placement {
    pub fn from_environment() -> Result<Self> {
        Ok(match first_set(&NUMBERS)? {
            Some((variable, number)) => Self::Number { variable, number },
            None => first_set(&LOCAL_RANKS.map(Setting))?.map_or(Self::First, |(_, rank)| Self::LocalRank(rank)),
        })
    }

    /// `devices` has the best first.
    pub fn choose(self, backend: &str, devices: &[Device]) -> Result<u32> {
        let class = |device: &Device| (device.kind(), device.is_integrated());
        let Some(best) = devices.first().map(class).filter(|&(kind, _)| kind != DeviceKind::Host) else {
            return Ok(0);
        };
        match self {
            Self::First => Ok(0),
            Self::Number { number, .. } if (number as usize) < devices.len() => Ok(number),
            Self::Number { variable, number } => Err(Error::invalid(format_args!(
                "{variable}: backend `{backend}` has no device {number}; it has {}, numbered from 0",
                devices.len()
            ))),
            // No rank is left with an integrated GPU, or a CPU that poses as one, while others have cards.
            Self::LocalRank(rank) => {
                Ok(rank % devices.iter().take_while(|device| class(device) == best).count() as u32)
            }
        }
    }
}

fn first_set(variables: &[Setting]) -> Result<Option<(Setting, u32)>> {
    let Some(value) = variables.iter().find_map(|variable| variable.get()) else { return Ok(None) };
    Ok(Some((value.setting, value.number(0..=u32::MAX).map_err(Error::invalid)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use DeviceKind::{Emulated, Gpu, Host};

    fn choose(placement: Placement, kinds: &[DeviceKind]) -> Result<u32> {
        placement.choose("test", &Vec::from_iter(kinds.iter().map(|&kind| Device::new("device", kind))))
    }

    #[test]
    fn ranks_take_the_real_gpus_in_turn() {
        let chosen = [0, 1, 2, 3, 4].map(|rank| choose(Placement::LocalRank(rank), &[Gpu, Gpu, Emulated]).unwrap());
        assert_eq!(chosen, [0, 1, 0, 1, 0]);
        let laptop = [Device::new("card", Gpu), Device::new("chip", Gpu).integrated()];
        assert_eq!(Placement::LocalRank(1).choose("test", &laptop).unwrap(), 0);
    }

    #[test]
    fn a_number_is_exact_on_devices_and_ignored_on_the_host() {
        let second = Placement::Number { variable: KOKKOS_DEVICE_ID, number: 1 };
        assert_eq!(choose(second, &[Gpu, Emulated]).unwrap(), 1);
        assert_eq!(choose(second, &[Host]).unwrap(), 0);
        assert!(choose(second, &[Gpu]).unwrap_err().to_string().starts_with("KOKKOS_DEVICE_ID: "));
    }
}
