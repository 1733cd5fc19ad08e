enable wgpu_f64;

struct Sample { id: u32, value: f64, position: vec3<f64>, last: u32 }

// An odd number of words comes first, so that a careless layout misaligns the rest.
var<workgroup> odd: array<u32, 3>;
var<workgroup> sums: array<f64, THREADS>;
var<workgroup> samples: array<Sample, 2>;
var<private> scale = 1099511627776.0lf;

fn probe() {
    show_b(sums[thread] == 0 && samples[1].position.z == 0); //= 1
    workgroupBarrier();
    sums[thread] = scale + f64(thread);
    if writes() {
        odd[n(2)] = 5;
        samples[n(1)] = Sample(1, scale + 2, vec3(scale) + vec3<f64>(3, 4, 5), 6);
    }
    workgroupBarrier();
    show(i32(sums[THREADS - 1 - thread] - scale) + i32(thread)); //= 63
    let sample = samples[n(1)];
    show4(vec4i(vec4(sample.value, sample.position) - scale)); //= 2, 3, 4, 5
    show3(vec3i(vec3(sample.id, sample.last, odd[2]))); //= 1, 6, 5
}
