//! From WGSL to a pipeline.

use crate::errors::Errors;
use einkorn_abi::{Failure, Result};
use einkorn_gpu::code::{Program, Storage};
use einkorn_gpu::print::{WgslOptions, check_wgsl_depth};
use wgpu::BufferBindingType;

pub struct Pipeline {
    pub id: u64,
    pub layout: wgpu::BindGroupLayout,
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
        check_wgsl_depth(program)?;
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
