//! A view's memory, which is on the host, on a device or on both, and is copied when the other side needs it.

use crate::cuda::await_all_streams;
use crate::dtype::Dtype;
use crate::errors::{Result, bad_value};
use einkorn::__dynamic::{Geometry, Memory, Window};
use einkorn::Space;
use einkorn_ir::MAX_RANK;
use parking_lot::{Mutex, RwLock};
use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::RwLockExt;
use std::ffi::c_int;
use std::sync::Arc;

/// A launch gives each view the name that its kernel has for it.
const LABEL: &str = "View";

/// Who else may read or write the bytes at any time.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    None,
    /// NumPy arrays have the host's copy, which is at this address.
    Host(u64),
    /// Another library has the device's.
    Cuda(u64),
}

/// A side with no memory yet is all zeros.
struct State {
    bytes: u64,
    host: Option<Arc<Memory>>,
    device: Option<(Space, Arc<Memory>)>,
    host_is_current: bool,
    device_is_current: bool,
    sharing: Sharing,
    leases: usize,
    /// Whether another library's streams may still have work on the device's copy.
    has_foreign_work: bool,
}

impl State {
    fn copy(&self, to: &Memory, from: &Memory) -> Result<()> {
        let mut whole =
            Geometry { element_size: 1, rank: 1, offset: 0, extents: [1; MAX_RANK], strides: [1; MAX_RANK] };
        whole.extents[0] = self.bytes;
        // SAFETY: they are two allocations. The side that is written is not current, so no launch is using it.
        Ok(unsafe { Window::new(to, whole)?.copy_from(&Window::new(from, whole)?) }?)
    }

    fn await_foreign_work(&mut self) -> Result<()> {
        if let (true, Some((space, _))) = (self.has_foreign_work, &self.device) {
            await_all_streams(space)?;
            (self.host_is_current, self.has_foreign_work) = (false, matches!(self.sharing, Sharing::Cuda(_)));
        }
        Ok(())
    }

    fn host_memory(&mut self) -> Result<Arc<Memory>> {
        let made = self.host.clone().map_or_else(|| Memory::zeros(None, LABEL, self.bytes).map(Arc::new), Ok)?;
        Ok(self.host.insert(made).clone())
    }

    fn on_host(&mut self) -> Result<Arc<Memory>> {
        self.await_foreign_work()?;
        let host = self.host_memory()?;
        if let (false, Some((_, device))) = (self.host_is_current, &self.device) {
            self.copy(&host, device)?;
        }
        self.host_is_current = true;
        Ok(host)
    }

    fn on_device(&mut self, space: &Space) -> Result<Arc<Memory>> {
        self.await_foreign_work()?;
        let device = match &self.device {
            Some((_, device)) if device.is_reached_by(space) => device.clone(),
            Some(_) if matches!(self.sharing, Sharing::Cuda(_)) => {
                return bad_value(
                    "a view cannot move to another device while a CUDA array shares it; delete that array",
                );
            }
            other => {
                if other.is_some() {
                    self.on_host()?;
                }
                let device = Arc::new(Memory::zeros(Some(space), LABEL, self.bytes)?);
                (self.device, self.device_is_current) = (Some((space.clone(), device.clone())), false);
                device
            }
        };
        if let (false, Some(host)) = (self.device_is_current, &self.host) {
            self.copy(&device, host)?;
        }
        self.device_is_current = true;
        Ok(device)
    }

    fn note_write(&mut self, on_host: bool) -> Result<()> {
        (self.host_is_current, self.device_is_current) = (on_host, !on_host);
        match (self.sharing, self.device.clone()) {
            (Sharing::Cuda(_), Some((space, _))) => {
                if let (true, Some((host, (_, device)))) = (on_host, self.host.as_ref().zip(self.device.as_ref())) {
                    self.copy(device, host)?;
                    self.device_is_current = true;
                }
                Ok(space.fence()?)
            }
            _ => Ok(()),
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // A device that cannot be waited for runs nothing.
        _ = self.await_foreign_work();
    }
}

/// Its methods may wait for a device, so they are best called with the GIL released.
#[pyclass(frozen, module = "einkorn._native")]
#[derive(Clone)]
pub struct Storage(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    /// Held from a refresh until the write is noted: shared on the host, and alone on a device. The whole storage moves, so
    /// two threads on different sides would otherwise lose each other's elements.
    side: RwLock<()>,
}

impl Storage {
    /// Tells it from every other that is alive.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn side(&self) -> &RwLock<()> {
        &self.0.side
    }

    pub fn sharing(&self) -> Sharing {
        self.0.state.lock().sharing
    }

    /// The memory with its present contents, on a device or with none on the host.
    pub fn on(&self, device: Option<&Space>) -> Result<Arc<Memory>> {
        let mut state = self.0.state.lock();
        match device {
            Some(space) => state.on_device(space),
            None => state.on_host(),
        }
    }

    pub fn note_write(&self, on_host: bool) -> Result<()> {
        self.0.state.lock().note_write(on_host)
    }

    /// Lets others use the memory on a CUDA device, or with none on the host.
    pub fn lease(&self, device: Option<&Space>) -> Result<(Lease, u64)> {
        let mut state = self.0.state.lock();
        if matches!((state.sharing, device), (Sharing::Host(_), Some(_)) | (Sharing::Cuda(_), None)) {
            let message = "NumPy and CUDA arrays cannot share one view at once; delete those of one kind, or copy them";
            return Err(PyBufferError::new_err(message).into());
        }
        let address = match device {
            Some(space) => state.on_device(space)?.address()?,
            None => state.on_host()?.address()?,
        };
        device.map_or(Ok(()), Space::fence)?;
        (state.host_is_current, state.device_is_current) = (device.is_none(), device.is_some());
        state.sharing = if device.is_some() { Sharing::Cuda(address) } else { Sharing::Host(address) };
        (state.leases, state.has_foreign_work) = (state.leases + 1, device.is_some());
        Ok((Lease(self.clone()), address))
    }

    /// Releasing the GIL costs more than most uses of an element do.
    fn quickly<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> T {
        let may_wait = self.0.state.try_lock().is_none_or(|state| !state.host_is_current || state.has_foreign_work);
        if may_wait { py.detach(work) } else { work() }
    }
}

#[pymethods]
impl Storage {
    #[new]
    fn new(bytes: u64) -> Self {
        let state = State {
            bytes,
            host: None,
            device: None,
            host_is_current: true,
            device_is_current: false,
            sharing: Sharing::None,
            leases: 0,
            has_foreign_work: false,
        };
        Self(Arc::new(Shared { state: state.into(), side: RwLock::default() }))
    }

    #[getter]
    fn is_shared_with_cuda(&self) -> bool {
        matches!(self.sharing(), Sharing::Cuda(_))
    }

    fn refresh_host(&self, py: Python) -> Result<()> {
        self.quickly(py, || self.on(None).map(drop))
    }

    /// `private[key] = value`, for an array over `private_bytes`.
    fn assign(&self, private: &Bound<PyAny>, key: &Bound<PyAny>, value: &Bound<PyAny>) -> Result<()> {
        let py = private.py();
        let _side = self.side().read_py_attached(py);
        self.refresh_host(py)?;
        private.set_item(key, value)?;
        self.quickly(py, || self.note_write(true))
    }

    fn shared_bytes(&self, py: Python) -> Result<Bytes> {
        let lease = self.quickly(py, || self.lease(None))?.0;
        Ok(Bytes { _lease: Some(lease), ..self.private_bytes()? })
    }

    fn private_bytes(&self) -> Result<Bytes> {
        let mut state = self.0.state.lock();
        Ok(Bytes { memory: state.host_memory()?, len: state.bytes, _lease: None })
    }
}

/// While any is alive, the storage is shared.
pub struct Lease(Storage);

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.0.0.state.lock();
        state.leases -= 1;
        if state.leases == 0 {
            state.sharing = Sharing::None;
        }
    }
}

/// A storage's memory on the host, for NumPy to build arrays on.
#[pyclass(frozen, module = "einkorn._native")]
pub struct Bytes {
    memory: Arc<Memory>,
    len: u64,
    _lease: Option<Lease>,
}

#[pymethods]
impl Bytes {
    unsafe fn __getbuffer__(this: Bound<Self>, buffer: *mut ffi::Py_buffer, flags: c_int) -> Result<()> {
        let Self { memory, len, .. } = this.get();
        let start = if *len == 0 { std::ptr::dangling_mut::<u128>().cast() } else { memory.address()? as *mut _ };
        // SAFETY: Python passes a buffer to fill, which gets a reference to this object, and so keeps the bytes alive.
        match unsafe { ffi::PyBuffer_FillInfo(buffer, this.as_ptr(), start, *len as isize, 0, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(this.py()).into()),
        }
    }
}

/// Some elements of a storage.
#[pyclass(frozen, module = "einkorn._native")]
pub struct Part {
    pub storage: Storage,
    pub dtype: Dtype,
    pub geometry: Geometry,
}

#[pymethods]
impl Part {
    #[new]
    fn new(storage: &Storage, dtype: Dtype, offset: u64, shape: Vec<u64>, strides: Vec<u64>) -> Result<Self> {
        let rank = shape.len();
        if rank > MAX_RANK || strides.len() != rank {
            return bad_value(format_args!("a view has at most {MAX_RANK} dimensions, and a stride for each"));
        }
        let mut geometry =
            Geometry { element_size: dtype.size(), rank, offset, extents: [1; MAX_RANK], strides: [0; MAX_RANK] };
        geometry.extents[..rank].copy_from_slice(&shape);
        geometry.strides[..rank].copy_from_slice(&strides);
        Ok(Self { storage: storage.clone(), dtype, geometry: geometry.within(storage.0.state.lock().bytes)? })
    }
}
