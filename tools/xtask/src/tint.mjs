// Checks each WGSL file in a folder with Tint, which enforces the specification's rules of uniformity.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { create } from "webgpu";

const folder = process.argv[2];
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice();
let failures = 0;
for (const name of readdirSync(folder).filter((name) => name.endsWith(".wgsl"))) {
    device.pushErrorScope("validation");
    device.createShaderModule({ code: readFileSync(join(folder, name), "utf8") });
    const error = await device.popErrorScope();
    if (error) {
        console.log(`${name}: ${error.message}`);
        failures += 1;
    }
}
process.exit(failures === 0 ? 0 : 1);
