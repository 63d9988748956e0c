// Written by constants.py.

const TWO_THIRDS = vec2<real>(0.6666666666666666, 3.700743415417188e-17);
const LN_2 = vec2<real>(0.6931471805599453, 2.3190468138462996e-17);
const LOG2_E = vec2<real>(1.4426950408889634, 2.0355273740931033e-17);
const LOG10_E = vec2<real>(0.4342944819032518, 1.098319650216765e-17);
const HALF_PI = vec2<real>(1.5707963267948966, 6.123233995736766e-17);
const TWO_OVER_PI: real = 0.6366197723675814;

// All parts but the last end in zero bits, so that the multiples in use are exact.
const LN_2_PARTS = vec2<real>(0.6931471805598903, 5.497923018708371e-14);
const QUARTER_PI_PARTS = vec2<real>(0.7853981633974483, 3.061616997868383e-17);
const HALF_PI_PARTS = vec4<real>(
    1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32,
);

// Beyond this, exp overflows or underflows.
const EXP_LIMIT: real = 760.0;

// Below this, HALF_PI_PARTS can reduce an angle.
const NEAR_ANGLE: real = 1048576.0;

// The 16-bit digits after the point that the worst cancellation needs.
const REDUCTION_DIGITS = 11;

// 2/pi, from 64 bits before the point.
const TWO_OVER_PI_BITS = array<u32, 39>(
    0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
    0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu,
    0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu,
    0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du,
    0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u,
);

// (exp(z) - 1 - z) / z^2
fn exp_series(z: real) -> real {
    var sum: real = 2.0915433593423617e-09;
    sum = sum * z + (2.5106262550879078e-08);
    sum = sum * z + (2.75572718315518e-07);
    sum = sum * z + (2.755725286336732e-06);
    sum = sum * z + (2.480158732699003e-05);
    sum = sum * z + (0.00019841269876840357);
    sum = sum * z + (0.0013888888888883332);
    sum = sum * z + (0.008333333333325551);
    sum = sum * z + (0.04166666666666667);
    sum = sum * z + (0.1666666666666667);
    return sum * z + (0.5);
}

// (2 atanh(s) - 2s - 2s^3/3) / s^5, for z = s^2
fn log_series(z: real) -> real {
    var sum: real = 0.11725771221811145;
    sum = sum * z + (0.11705988156500907);
    sum = sum * z + (0.13334813971292003);
    sum = sum * z + (0.15384594791762352);
    sum = sum * z + (0.1818181833699257);
    sum = sum * z + (0.2222222222164882);
    sum = sum * z + (0.2857142857142938);
    return sum * z + (0.4);
}

// (sin(r) - r) / r^3, for z = r^2
fn sine_series(z: real) -> real {
    var sum: real = -7.586389554705215e-13;
    sum = sum * z + (1.6058526388142101e-10);
    sum = sum * z + (-2.505210619936182e-08);
    sum = sum * z + (2.7557319219243677e-06);
    sum = sum * z + (-0.0001984126984126494);
    sum = sum * z + (0.008333333333333331);
    return sum * z + (-0.16666666666666666);
}

// (cos(r) - 1 + r^2/2) / r^4, for z = r^2
fn cosine_series(z: real) -> real {
    var sum: real = -1.138218421447753e-11;
    sum = sum * z + (2.0876140031390975e-09);
    sum = sum * z + (-2.755731724172776e-07);
    sum = sum * z + (2.48015872987077e-05);
    sum = sum * z + (-0.0013888888888887359);
    return sum * z + (0.041666666666666664);
}

// (atan(t) - t) / t^3, for z = t^2
fn arctangent_series(z: real) -> real {
    var sum: real = -0.009215792047089858;
    sum = sum * z + (0.025006503566489507);
    sum = sum * z + (-0.03806653672057366);
    sum = sum * z + (0.04628024868570153);
    sum = sum * z + (-0.05240099507994713);
    sum = sum * z + (0.05879578429582425);
    sum = sum * z + (-0.06666435677235948);
    sum = sum * z + (0.07692294712540285);
    sum = sum * z + (-0.09090908620322523);
    sum = sum * z + (0.11111111100917376);
    sum = sum * z + (-0.14285714285599188);
    sum = sum * z + (0.19999999999999488);
    return sum * z + (-0.3333333333333333);
}
