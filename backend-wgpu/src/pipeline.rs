//! Compiled programs, and the bind groups that give them their buffers.

use crate::driver::Buffer;
use crate::errors::Errors;
use einkorn_abi::{Failure, Result};
use einkorn_gpu::code::{Program, Storage};
use einkorn_gpu::print::WgslOptions;
use std::collections::HashMap;
use wgpu::{BindGroup, BindingResource, BufferBindingType};

/// A program that binds ever new sets of live buffers starts the cache afresh at this size.
const MAX_BIND_GROUPS: usize = 1024;

pub struct Pipeline {
    id: u64,
    layout: wgpu::BindGroupLayout,
    pub compiled: wgpu::ComputePipeline,
    pub param_bytes: u32,
    pub uses_immediates: bool,
}

impl Pipeline {
    /// `id` must be unique among the device's pipelines.
    pub fn compile(
        device: &wgpu::Device,
        errors: &Errors,
        id: u64,
        program: &Program,
        source: &str,
        options: WgslOptions,
    ) -> Result<Self> {
        let label = Some(program.name.as_str());
        let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) };
        // SAFETY: the lowering checks every index and divisor, which the caller of `Driver::launch` vouches for. A
        // loop ends whenever it would on the host.
        let module = unsafe { device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked()) };
        errors.check().map_err(|failure| with_compiler_messages(failure, &module))?;
        let (param_bytes, uses_immediates) = (WgslOptions::param_bytes(program), options.uses_immediates(program));
        let layout = bind_group_layout(device, program, uses_immediates);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: if uses_immediates { param_bytes } else { 0 },
        });
        let compiled = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        errors.check()?;
        Ok(Self { id, layout, compiled, param_bytes, uses_immediates })
    }

    fn bind(&self, device: &wgpu::Device, buffers: &[&Buffer], uniforms: &wgpu::Buffer) -> BindGroup {
        let size = wgpu::BufferSize::new(self.param_bytes.into());
        let params = BindingResource::Buffer(wgpu::BufferBinding { buffer: uniforms, offset: 0, size });
        let storage = buffers.iter().map(|buffer| buffer.raw.as_entire_binding());
        let resources = storage.chain((!self.uses_immediates).then_some(params));
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries })
    }
}

/// wgpu's error says only that a shader is invalid.
fn with_compiler_messages(failure: Failure, module: &wgpu::ShaderModule) -> Failure {
    let messages = pollster::block_on(module.get_compilation_info()).messages;
    let texts: Vec<_> = messages.iter().map(|message| message.message.trim()).collect();
    if texts.is_empty() { failure } else { Failure::device(texts.join("\n")) }
}

fn bind_group_layout(device: &wgpu::Device, program: &Program, uses_immediates: bool) -> wgpu::BindGroupLayout {
    let buffers = program.memories.iter().filter(|memory| memory.storage == Storage::Buffer);
    let storage = buffers.map(|memory| BufferBindingType::Storage { read_only: !memory.written });
    let types = storage.chain((!uses_immediates).then_some(BufferBindingType::Uniform));
    let entries = types.zip(0..).map(|(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: ty == BufferBindingType::Uniform,
            min_binding_size: None,
        },
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &Vec::from_iter(entries) })
}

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
        let group = pipeline.bind(device, buffers, uniforms);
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
