//! Small true statements, each with files that use much of its format.

use amalgam_common::statement::{Example, ExampleFile, Role};

/// A file, with the variable that it holds alone if it is an array.
pub type File = (Role, Option<&'static str>, Vec<u8>);

fn texts(statement: &str, public: &str, witness: &str) -> Vec<File> {
    [(Role::Statement, statement), (Role::Public, public), (Role::Witness, witness)]
        .map(|(role, text)| (role, None, text.into()))
        .into()
}

fn of(files: Vec<ExampleFile>) -> Vec<File> {
    files.into_iter().map(|file| (file.role, file.variable, file.bytes)).collect()
}

pub fn bristol() -> Vec<File> {
    texts(
        "7 12\n2 2 2\n1 2\n\n2 1 0 2 4 AND\n2 1 1 3 5 XOR\n1 1 5 6 INV\n1 1 1 7 EQ\n4 2 4 6 7 0 8 9 MAND\n1 1 8 10 EQW\n2 1 9 7 11 XOR\n",
        r#"{"inputs": {"1": "0x3"}, "outputs": {"0": "0x1"}}"#,
        r#"{"inputs": {"0": "0x3"}}"#,
    )
}

pub fn old_bristol() -> Vec<File> {
    texts(
        "2 4\n1 1 1\n\n2 1 0 1 2 AND\n1 1 2 3 INV\n",
        r#"{"inputs": {"1": "0x1"}, "outputs": {"0": "0x1"}}"#,
        r#"{"inputs": {"0": "0x0"}}"#,
    )
}

pub fn circom() -> Vec<File> {
    of(ExampleFile::squarings_r1cs(3).unwrap())
}

pub fn poly() -> Vec<File> {
    texts(
        "poly 1\nfield 2**7 - 1\nprivate A[2, 2], s[2], k\npublic C[2, 2], t[2]\nassert A @ A * k == C  # a comment\n\
         assert (s - 1) * s * (s + 1) == 0\nassert -(A @ s) ** 2 + 0x10 == (t\n + k)\n",
        r#"{"C": [[14, 20], [30, "44"]], "t": [13, "0xd"]}"#,
        r#"{"A": [[1, 2], [3, 4]], "s": [1, -1], "k": 2}"#,
    )
}

pub fn arrays() -> Vec<File> {
    of(Example::sis(2).unwrap().files)
}

pub fn sieve() -> Vec<File> {
    let stream = |kind: &str, values: &str| {
        format!("version 2.1.0;\n{kind};\n@type field 97;\n@begin\n{values}\n@end\n")
    };
    let relation = "version 2.1.0;\ncircuit;\n@plugin mux_v1;\n@plugin vectors_v1;\n@plugin iter_v0;\n@plugin extended_arithmetic_v1;
        @type field 97;\n@type field 2;\n@type ring 8;\n@convert(@out: 0:1, @in: 1:7);\n@begin
        @function(pick, @out: 0:1, @in: 0:1, 0:1, 0:1) @plugin(mux_v1, permissive);
        @function(hot, @out: 1:3, @in: 1:2) @plugin(mux_v1, decode, strict);
        @function(dot, @out: 0:1, @in: 0:2, 0:2) @plugin(vectors_v1, dotproduct);
        @function(twice, @out: 0:2, @in: 0:2) @plugin(vectors_v1, mulc, 2);
        @function(divide, @out: 0:1, 0:1, @in: 0:1, 0:1) @plugin(extended_arithmetic_v1, division);
        @function(bits, @out: 0:7, @in: 0:1) @plugin(extended_arithmetic_v1, bit_decompose);
        @function(step, @out: 0:1, 1:1, @in: 0:1, 0:1)
          $3 <- @mul($1, $2); $4 <- @add($3, $1); $0 <- @add($4, $2); $0 <- 1: <1>;
        @end
        @function(all, @out: 0:300, 1:300, @in: 0:1) @plugin(iter_v0, map_enumerated, step, 1, 300);
        @function(ends, @out: 0:300, @in: 0:300) $0 <- @addc($599, <5>); $1 ... $299 <- $300 ... $598; @end
        @function(unused, @in: 0:1) 1: $0 ... $6 <- @convert(0: $0); @end
        @new($0 ... $3);
        $0 ... $2 <- @private(0); /* a comment */
        $3 <- @public(); // another
        $4 <- @call(pick, $0, $1, $2);
        $5 ... $6 <- @call(twice, $1 ... $2);
        $7 <- @call(dot, $5 ... $6, $0 ... $1);
        $8, $9 <- @call(divide, $7, $4);
        $10 ... $16 <- @call(bits, $9);
        $100 ... $399, $0 ... $299 <- @call(all, $8);
        $400 ... $699 <- @call(ends, $100 ... $399);
        $300 <- @addc(1: $7, <0b1>);
        $301 ... $302 <- 1: $300, $8;
        $303 ... $305 <- @call(hot, $301 ... $302);
        @assert_zero(1: $303);
        $17 <- @mulc(0: $3, <0x60>);
        @delete($0 ... $3);
        $18 <- @add($17, $8);
        @assert_zero($18);\n@end\n";
    texts(relation, &stream("public_input", "<9>;"), &stream("private_input", "< 1 >;\n<4>;\n<0x5>;"))
}
