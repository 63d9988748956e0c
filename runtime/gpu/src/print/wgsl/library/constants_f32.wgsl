// Written by constants.py.

const TWO_THIRDS = vec2<real>(6.66666687e-01, -1.98682155e-08);
const LN_2 = vec2<real>(6.93147182e-01, -1.90465421e-09);
const LOG2_E = vec2<real>(1.44269502e+00, 1.92596303e-08);
const LOG10_E = vec2<real>(4.34294492e-01, -1.01030500e-08);
const HALF_PI = vec2<real>(1.57079637e+00, -4.37113883e-08);
const TWO_OVER_PI: real = 6.36619747e-01;

// All parts but the last end in zero bits, so that the multiples in use are exact.
const LN_2_PARTS = vec2<real>(6.93145752e-01, 1.42860677e-06);
const QUARTER_PI_PARTS = vec2<real>(7.85398245e-01, -8.14603425e-08);
const HALF_PI_PARTS = vec4<real>(1.57080078e+00, -4.45451587e-06, 6.07727202e-11, -1.71512451e-15);

// Beyond this, exp overflows or underflows.
const EXP_LIMIT: real = 1.10000000e+02;

// Below this, HALF_PI_PARTS can reduce an angle.
const NEAR_ANGLE: real = 1.02400000e+03;

// The 16-bit digits after the point that the worst cancellation needs.
const REDUCTION_DIGITS = 6;

// 2/pi, from 64 bits before the point.
const TWO_OVER_PI_BITS = array<u32, 10>(
    0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
    0xfe5163abu, 0xdebbc561u,
);

// (exp(z) - 1 - z) / z^2
fn exp_series(z: real) -> real {
    var sum: real = 2.48607321e-05;
    sum = sum * z + (1.99004280e-04);
    sum = sum * z + (1.38888531e-03);
    sum = sum * z + (8.33329745e-03);
    sum = sum * z + (4.16666679e-02);
    sum = sum * z + (1.66666672e-01);
    return sum * z + (5.00000000e-01);
}

// (2 atanh(s) - 2s - 2s^3/3) / s^5, for z = s^2
fn log_series(z: real) -> real {
    var sum: real = 1.91224307e-01;
    sum = sum * z + (2.22046897e-01);
    sum = sum * z + (2.85715312e-01);
    return sum * z + (4.00000006e-01);
}

// (sin(r) - r) / r^3, for z = r^2
fn sine_series(z: real) -> real {
    var sum: real = 2.72483658e-06;
    sum = sum * z + (-1.98400739e-04);
    sum = sum * z + (8.33333191e-03);
    return sum * z + (-1.66666672e-01);
}

// (cos(r) - 1 + r^2/2) / r^4, for z = r^2
fn cosine_series(z: real) -> real {
    var sum: real = 2.45466545e-05;
    sum = sum * z + (-1.38882967e-03);
    return sum * z + (4.16666642e-02);
}

// (atan(t) - t) / t^3, for z = t^2
fn arctangent_series(z: real) -> real {
    var sum: real = 4.22568582e-02;
    sum = sum * z + (-8.23550597e-02);
    sum = sum * z + (1.10068806e-01);
    sum = sum * z + (-1.42798007e-01);
    sum = sum * z + (1.99998751e-01);
    return sum * z + (-3.33333343e-01);
}
