//! The bind groups that give pipelines their buffers.

use crate::compiler::Pipeline;
use crate::errors::Errors;
use einkorn_abi::Result;
use std::collections::HashMap;
use wgpu::{BindGroup, BindingResource};

/// A buffer, with the number by which bind groups know it.
pub struct Buffer {
    /// Never reused, unlike an address.
    pub id: u64,
    pub raw: wgpu::Buffer,
}

/// A program that binds ever new sets of live buffers starts the cache afresh at this size.
const MAX_BIND_GROUPS: usize = 1024;

/// The bind groups of earlier launches.
#[derive(Default)]
pub struct BindGroups {
    /// Keyed on the pipeline's id, followed by those of the buffers.
    known: HashMap<Vec<u64>, BindGroup>,
}

impl BindGroups {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        errors: &Errors,
        pipeline: &Pipeline,
        buffers: &[&Buffer],
        uniforms: &wgpu::Buffer,
    ) -> Result<BindGroup> {
        let key: Vec<_> = std::iter::once(pipeline.id).chain(buffers.iter().map(|buffer| buffer.id)).collect();
        if let Some(group) = self.known.get(&key) {
            return Ok(group.clone());
        }
        let group = bind(device, pipeline, buffers, uniforms);
        // An invalid group would take the rest of its batch down with it.
        errors.check()?;
        if self.known.len() == MAX_BIND_GROUPS {
            self.known.clear();
        }
        self.known.insert(key, group.clone());
        Ok(group)
    }

    /// Drops the groups that would keep a freed buffer alive.
    pub fn forget(&mut self, buffer: &Buffer) {
        self.known.retain(|key, _| !key[1..].contains(&buffer.id));
    }
}

fn bind(device: &wgpu::Device, pipeline: &Pipeline, buffers: &[&Buffer], uniforms: &wgpu::Buffer) -> BindGroup {
    let size = wgpu::BufferSize::new(pipeline.param_bytes.into());
    let params = BindingResource::Buffer(wgpu::BufferBinding { buffer: uniforms, offset: 0, size });
    let storage = buffers.iter().map(|buffer| buffer.raw.as_entire_binding());
    let resources = storage.chain((!pipeline.uses_immediates).then_some(params));
    let entries: Vec<_> =
        resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries })
}
