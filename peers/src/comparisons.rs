//! What is compared with what.

use std::path::{Path, PathBuf};

use amalgam_common::fft::Algorithm::{Cantor, GaoMateer, Lch};
use amalgam_common::fft::Precomputation::{Bases, Full, Table};
use amalgam_common::measure::Step;

use crate::ours::binary::{PAPERS_RATE, aurora, fft, general_fft, small_ffts};
use crate::ours::commitment::{self, Field127, Field255, encode};
use crate::ours::proof;
use crate::ours::sumcheck::{long_product, outer, product};
use crate::sample::Sample;
use crate::{Outcome, brakedown, groth16, spartan};

/// What a side is given. The peers take their thread count from `RAYON_NUM_THREADS` instead.
pub struct Setting {
    pub threads: usize,
    /// Holds what the comparison's `prepare` wrote.
    pub folder: PathBuf,
}

pub struct Side {
    pub name: &'static str,
    pub env: &'static [(&'static str, &'static str)],
    pub run: Run,
}

pub struct Comparison {
    pub name: &'static str,
    /// Runs once in the parent, so that making input files is in no side's time or memory.
    pub prepare: Option<fn(&Path) -> Outcome<()>>,
    /// The first is the one that the others are measured against.
    pub sides: &'static [Side],
}

type Run = fn(&Setting) -> Outcome<Sample>;

const fn side(name: &'static str, run: Run) -> Side {
    Side { name, env: &[], run }
}

const fn with_avx2(name: &'static str, run: Run) -> Side {
    Side { name, env: &[("AMALGAM_SIMD", "avx2")], run }
}

const fn scalar(name: &'static str, run: Run) -> Side {
    Side { name, env: &[("AMALGAM_SIMD", "aesni")], run }
}

/// The textbook prover, and then the fast one with each kernel.
const fn kernels(textbook: Run, fast: Run) -> [Side; 4] {
    [
        side("textbook", textbook),
        side("Amalgam", fast),
        with_avx2("Amalgam, AVX2", fast),
        scalar("Amalgam, scalar", fast),
    ]
}

pub const COMPARISONS: &[Comparison] = &[
    Comparison {
        name: "encode-255",
        prepare: None,
        sides: &[
            scalar("scalar", encode::<Field255, 0>),
            with_avx2("AVX2", encode::<Field255, 1>),
            side("IFMA", encode::<Field255, 2>),
        ],
    },
    Comparison {
        name: "encode-127",
        prepare: None,
        sides: &[
            scalar("scalar", encode::<Field127, 0>),
            with_avx2("AVX2", encode::<Field127, 1>),
            side("IFMA", encode::<Field127, 2>),
        ],
    },
    Comparison {
        name: "commit",
        prepare: None,
        sides: &[
            side("ark-poly-commit, distance 0.07", brakedown::same_parameters),
            side("ark-poly-commit, distance 0.04", brakedown::default_code),
            side("Amalgam, Spielman", commitment::spielman),
            with_avx2("Amalgam, Spielman, AVX2", commitment::spielman),
            side("Amalgam, Reed–Solomon", commitment::reed_solomon),
        ],
    },
    Comparison {
        name: "degree-2",
        prepare: None,
        sides: &kernels(product::<2, 20, true>, product::<2, 20, false>),
    },
    Comparison {
        name: "degree-32",
        prepare: None,
        sides: &kernels(product::<32, 16, true>, product::<32, 16, false>),
    },
    Comparison {
        name: "outer",
        prepare: Some(proof::write_sha256),
        sides: &[
            side("textbook", |setting| outer(setting, Step::Textbook)),
            side("split eq", |setting| outer(setting, Step::SplitEq)),
            side("delayed reduction", |setting| outer(setting, Step::Delayed)),
            side("vectors", |setting| outer(setting, Step::Vectors)),
            side("round batching", |setting| outer(setting, Step::Batched)),
            with_avx2("round batching, AVX2", |setting| outer(setting, Step::Batched)),
            side("univariate skip", |setting| outer(setting, Step::Skipping)),
        ],
    },
    Comparison {
        name: "streaming",
        prepare: None,
        sides: &[side("in memory", long_product::<false>), side("streaming", long_product::<true>)],
    },
    Comparison {
        name: "sha256",
        prepare: Some(proof::write_sha256),
        sides: &[
            side("spartan2", spartan::sha256),
            side("Amalgam", proof::default),
            with_avx2("Amalgam, AVX2", proof::default),
            side("Amalgam, Spielman", proof::spielman),
            side("Amalgam, low memory", proof::low_memory),
            side("Amalgam, no small values", proof::no_small_values),
        ],
    },
    Comparison {
        name: "full-width",
        prepare: Some(proof::write_squarings),
        sides: &[
            side("ark-groth16", groth16::chain),
            side("Amalgam", proof::default),
            with_avx2("Amalgam, AVX2", proof::default),
        ],
    },
    Comparison {
        name: "fft",
        prepare: None,
        sides: &[
            side("LCH", |setting| fft(setting, Lch, Table)),
            with_avx2("LCH, AVX2", |setting| fft(setting, Lch, Table)),
            side("Cantor, table", |setting| fft(setting, Cantor, Table)),
            with_avx2("Cantor, table, AVX2", |setting| fft(setting, Cantor, Table)),
            side("Cantor, all factors", |setting| fft(setting, Cantor, Full)),
            side("Cantor, no factors", |setting| fft(setting, Cantor, Bases)),
            side("Gao–Mateer, Cantor's basis", |setting| fft(setting, GaoMateer, Table)),
            side("Gao–Mateer, level 1", |setting| general_fft(setting, Bases)),
            side("Gao–Mateer, level 2", |setting| general_fft(setting, Full)),
        ],
    },
    Comparison {
        name: "small-ffts",
        prepare: None,
        sides: &[
            side("LCH", |setting| small_ffts(setting, Lch)),
            side("Cantor", |setting| small_ffts(setting, Cantor)),
            side("Gao–Mateer", |setting| small_ffts(setting, GaoMateer)),
        ],
    },
    Comparison {
        name: "aurora",
        prepare: None,
        sides: &[
            side("LCH", |setting| aurora(setting, Lch, PAPERS_RATE)),
            with_avx2("LCH, AVX2", |setting| aurora(setting, Lch, PAPERS_RATE)),
            side("Cantor", |setting| aurora(setting, Cantor, PAPERS_RATE)),
            side("Gao–Mateer", |setting| aurora(setting, GaoMateer, PAPERS_RATE)),
            side("LCH, the paper's domain", |setting| aurora(setting, Lch, Some(6))),
            side("LCH, the smallest proof", |setting| aurora(setting, Lch, None)),
        ],
    },
    Comparison {
        name: "preimage",
        prepare: Some(proof::write_preimage),
        sides: &[
            side("Spartan", proof::default),
            with_avx2("Spartan, AVX2", proof::default),
            side("Spartan, Spielman", proof::spielman),
            side("Aurora", proof::aurora),
        ],
    },
];

pub fn find(name: &str) -> Outcome<&'static Comparison> {
    COMPARISONS.iter().find(|comparison| comparison.name == name).ok_or_else(|| {
        let names: Vec<_> = COMPARISONS.iter().map(|comparison| comparison.name).collect();
        format!("no comparison is named `{name}`; choose from {}", names.join(", ")).into()
    })
}
