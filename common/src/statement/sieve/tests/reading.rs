//! What is read, what is refused, and what the messages say.

use std::fmt::Write;

use super::super::read;
use super::*;
use crate::error::Error;
use crate::statement::Outline;

/// The message about a body over 97 and over bits, whose streams are empty.
fn fault(body: &str) -> String {
    Case::read(&relation(&["97", "2"], body), &[], &[])
        .and_then(|case| case.check().map(drop))
        .unwrap_err()
        .to_string()
}

#[test]
fn a_broken_rule_has_its_line_and_its_cause() {
    let start = "$0 <- <1>; @new($10 ... $12); $20 ... $21 <- $0, $0; $5 <- $0; @delete($5); @function(f, @out: 0:1, @in: 0:2) $0 <- $1; @end";
    for (directive, cause) in [
        ("$1 <- @add($0, $2);", "wire $2 is used before it is set"),
        ("$1 <- @add($0, $1);", "wire $1 is used before it is set"),
        ("$1 <- @add(1: $0, $0);", "wire $0 is used before it is set"),
        ("@assert_zero($10);", "wire $10 is used before it is set"),
        ("$10 <- @call(f, $10 ... $11);", "wire $10 is used before it is set"),
        ("$0 <- @mul($0, $0);", "wire $0 is set twice"),
        ("$21 ... $22 <- @private();", "wire $21 is set twice"),
        ("$1 <- $5;", "wire $5 is used after it was deleted"),
        ("$5 <- $0;", "wire $5 is set after it was deleted"),
        ("@delete($5);", "wire $5 is deleted after it was deleted"),
        ("@delete($0 ... $1);", "wire $1 is deleted before it is set"),
        ("@delete($20);", "only a part of the allocation $20 ... $21"),
        ("@new($12 ... $13);", "overlaps the allocation $10 ... $12"),
        ("@new($0 ... $1);", "wire $0 is allocated after it was set"),
        ("$12 ... $13 <- @public();", "$12 ... $13 is not within one allocation"),
        ("$1 <- $0; $2 <- @call(f, $0 ... $1);", "$0 ... $1 is not within one allocation"),
        ("$1 ... $2 <- $0;", "1 wires are copied to 2"),
        ("$2 ... $1 <- $0;", "runs backwards"),
        ("$1 ... $2 <- @add($0, $0);", "sets one wire"),
        ("$1, $2 <- @private();", "only `@call` sets several"),
        ("$1 <- @call(f, $0);", "the input $0 ... $0 must have 2 wires"),
        ("@call(f, $20 ... $21);", "has 1 output ranges, and this call 0"),
        ("@call(g);", "no function g"),
        ("@function(g) @call(g); @end", "no function g"),
        ("@function(f) @end", "declared twice"),
        ("@function(g, @out: 0:2) $0 <- <1>; @end", "its output $1 is not set"),
        ("@function(g, @out: 0:1) $0 <- <1>; @delete($0); @end", "it is an output"),
        ("@function(g, @in: 0:1) $0 <- <1>; @end", "wire $0 is set twice"),
        ("@function(g, @in: 0:0) @end", "from 1 wire"),
        ("@function(g) @function(h) @end @end", "`@function` is no directive, or cannot stand here"),
        ("$1 <- <97>;", "not below the modulus"),
        ("$1 <- 2: <1>;", "there is no type 2"),
        ("$1 <- @ADD($0, $0);", "`@ADD` is no directive"),
        ("$1 <- @add($0 $0);", "expected `,`, and found `$`"),
        ("$18446744073709551616 <- $0;", "below 2^64"),
        ("$01 <- $0;", "leading zero"),
        ("$0b2 <- $0;", "not in base 2"),
        ("/* open\n\n", "never closed"),
        ("//\r/*\n@assert_zero($0);\n//*/", "carriage return alone"),
        (
            "@function(g) @new($0); @plugin(mux_v1, strict);",
            "`@plugin` is no directive, or cannot stand here",
        ),
        ("@end @end", "goes on after"),
        ("$100 ... $0xffffffffffffffff <- @private();", "more than the limit of 268435456 wires"),
        (&format!("@call({});", "f".repeat(5000)), "limit of 4096 characters"),
        (
            "@function(g, @out: 0:2, @in: 0:1) @plugin(vectors_v1, sum); $1 ... $2 <- @call(g, $0);",
            "outputs of [1] wires",
        ),
        (
            "@function(g, @out: 1:3, @in: 1:1) @plugin(mux_v1, decode, strict); @call(g);",
            "3 cases, and its selector only 2",
        ),
        ("@function(g, @out: 0:1, @in: 1:1, 0:1) @plugin(mux_v1, strict); @call(g);", "wires of one type"),
        ("@function(g, @out: 0:2, @in: 0:2) @plugin(iter_v0, map, f, 0, 2); @call(g);", "2 times as long"),
        (
            "@function(g, @out: 0:1, @in: 0:1) @plugin(wizkit_vectors, sum); @call(g);",
            "lacks `@plugin wizkit_vectors;`",
        ),
    ] {
        let message = fault(&format!("{start}\n{directive}"));
        assert!(message.starts_with("test: line 3: ") && message.contains(cause), "{directive}: {message}");
    }
}

#[test]
fn what_is_declared_is_no_obstacle_until_it_is_used() {
    let text = |last: &str| {
        format!(
            "version 2.0.0-beta; circuit; @plugin iter_v0; @type field 7; @plugin ram_arith_v1;
             @type ring 32;
             @type ext_field 0 2 50;
             @type field 4294967296;
             @type @plugin(ram_arith_v1, state, 0);
             @type field 0x1{}; @convert(@out: 0:1, @in: 1:1,); @begin
             @function(ram, @out: 4:1, @in: 0:1) @plugin(ram_arith_v1, init, 10, @private: 0:5);
             @function(change, @in: 0:1) 1: $0 <- @convert(0: $0, @modulus); $1 <- $0; @end
             @function(outer, @in: 0:1) @call(change, $0); @end @function(each, @in: 0:1) @plugin(iter_v0, map, outer, 0, 1);
             @function(odd, @in: 0:1) @plugin(vectors_v1, shuffle); $0 <- <0>; @new(1: $0 ... $5);
             {last} @end",
            "0".repeat(200)
        )
    };
    assert!(
        Case::read(&text(""), &[stream::<u8>("public", "4294967296", &[])], &[]).unwrap().check().is_ok()
    );
    for (last, message) in [
        ("$0 <- 1: <0>;", "unsupported: test: line 2: the type ring, and line 11 uses it"),
        ("$0 <- @private(2);", "unsupported: test: line 3: the type ext_field, and line 11 uses it"),
        ("$0 <- 3: <0>;", "test: line 4: the modulus 4294967296 is not prime, and line 11 uses it"),
        (
            "$0 <- 4: <0>;",
            "unsupported: test: line 5: a type of the plugin ram_arith_v1, and line 11 uses it",
        ),
        ("$0 <- 5: <0>;", "unsupported: test: line 6: a field of more than 256 bits, and line 11 uses it"),
        ("$0 <- @call(ram, $0);", "unsupported: test: line 7: the plugin ram_arith_v1, and line 11 uses it"),
        ("@call(each, $0);", "unsupported: test: line 8: the gate @convert, and line 11 uses it"),
        ("$1 <- @convert(1: $0);", "unsupported: test: line 11: the gate @convert"),
        (
            "@call(odd, $0);",
            "unsupported: test: line 10: the operation `shuffle` of the plugin vectors_v1, with these arguments, and line 11 uses it",
        ),
    ] {
        assert_eq!(Statement::read(source(text(last))).err().unwrap().to_string(), message);
    }
    for old in [&b"version 1.0.0; field characteristic 2 degree 1;"[..], b"\x10\x01\0\0\x08\0\0\0siev"] {
        assert!(matches!(Statement::read(source(old)), Err(Error::Unsupported(_))));
    }
}

#[test]
fn a_failure_names_its_line_and_its_calls() {
    let functions = "@function(inner, @in: 0:1, 0:1) $2 <- @mul($0, $1);
        @assert_zero($2); @end
        @function(all, @in: 0:3) @plugin(iter_v0, map_enumerated, inner, 0, 3);
        @function(outer, @in: 0:3) @call(all, $0 ... $2); @end
        @function(pick, @out: 0:1, @in: 0:1, 0:1) @plugin(mux_v1, strict);
        @function(divide, @out: 0:1, 0:1, @in: 0:1, 0:1) @plugin(extended_arithmetic_v1, division);
        $0 <- <0>; $1 <- <1>; $2 ... $4 <- $1, $0, $1;\n";
    for (last, place) in [
        ("@assert_zero($1);", "the assertion at line 9 does not hold"),
        (
            "@call(outer, $2 ... $4);",
            "the assertion at line 3 does not hold, in inner (called at line 4) for element 2, in all (called at line 5), in outer (called at line 9)",
        ),
        ("$5 <- @call(pick, $1, $1);", "a strict selector is out of range, in pick (called at line 9)"),
        ("$5, $6 <- @call(divide, $1, $0);", "a divisor is zero, in divide (called at line 9)"),
    ] {
        assert_eq!(fault(&format!("{functions}{last}")), format!("the statement is false: {place}"));
    }
}

#[test]
fn a_counter_has_digits_and_wraps_around() {
    let body = "@function(f, @in: 0:2) $2 ... $3 <- @public(); $4 <- @add($0, $2); $5 <- @add($1, $3); @assert_zero($4); @assert_zero($5); @end
        @function(all) @plugin(iter_v0, map_enumerated, f, 0, 11); @function(none) @plugin(iter_v0, map_enumerated, f, 0, 0);
        @call(none); @call(all);";
    let negated: Vec<_> = (0..11).flat_map(|i| [(3 - i / 3 % 3) % 3, (3 - i % 3) % 3]).collect();
    assert!(Case::over("3", body, &negated, &[]).unwrap().check().is_ok());
}

#[test]
fn a_map_over_two_fields_calls_plugins_on_long_ranges() {
    let body = "@function(pick, @out: 0:300, @in: 0:1, 0:300, 0:300) @plugin(mux_v1, strict);
        @function(not, @out: 1:2, @in: 1:2) @plugin(vectors_v1, addc, 1);
        @function(both, @out: 1:2, 0:300, @in: 0:600, 1:2, 0:1)
          $0 ... $299 <- @call(pick, $900, $300 ... $599, $600 ... $899); $0 ... $1 <- @call(not, $2 ... $3); @end
        @function(all, @out: 1:8, 0:1200, @in: 0:600, 0:4) @plugin(iter_v0, map_enumerated, both, 1, 4);
        @function(one, @in: 0:1) $1 <- @public(0); $2 <- @add($0, $1); @assert_zero($2); @end
        @function(bit, @in: 1:1) $1 <- @public(1); $2 <- @add(1: $0, $1); @assert_zero(1: $2); @end
        @function(ones, @in: 0:1200) @plugin(iter_v0, map, one, 0, 1200); @function(bits, @in: 1:8) @plugin(iter_v0, map, bit, 0, 8);
        $0 ... $603 <- @private(0); $0 ... $7, $1000 ... $2199 <- @call(all, $0 ... $599, $600 ... $603);
        @call(ones, $1000 ... $2199); @call(bits, $0 ... $7);";
    let private: Vec<_> = (1..=600).chain([1, 0, 0, 1]).collect();
    let negated: Vec<_> =
        [300, 0, 0, 300].into_iter().flat_map(|start| (1..=300).map(move |i| 65_537 - start - i)).collect();
    for last in [0, 1] {
        let public =
            [stream("public", "65537", &negated), stream("public", "2", &[1, 1, 1, 0, 0, 1, 0, last])];
        let case =
            Case::read(&relation(&["65537", "2"], body), &public, &[stream("private", "65537", &private)])
                .unwrap();
        assert_eq!(case.check().is_ok(), last == 0);
    }
}

#[test]
fn a_stream_is_read_to_its_exact_end() {
    let text = relation(
        &["97", "2"],
        "@function(f) $0 <- @private();\n$1 <- @private(); @end @function(g) @plugin(iter_v0, map, f, 0, 2);\n@call(g); $0 <- @private();",
    );
    let private = |values: &[u8]| stream("private", "97", values);
    for (streams, message) in [
        (
            vec![private(&[1; 3])],
            "test: line 5: the stream ends after 3, and line 3 of the relation finds no value: it takes 5 in all",
        ),
        (vec![private(&[1; 4])], "line 4 of the relation"),
        (vec![], "no private stream is given for the modulus 97, so line 2 of"),
        (vec![private(&[1; 6])], "test: line 7: a value is left over"),
        (vec![private(&[1, 97])], "test: line 3: a value is not below the modulus"),
        (vec![private(&[1; 5]), private(&[1])], "for the same modulus"),
        (vec![private(&[1; 5]), stream("private", "2", &[1])], "test: line 2: a value is left over"),
        (vec![stream("public", "97", &[1; 5])], "this is a public stream, and not a private stream"),
        (vec![text.clone()], "this is a relation"),
        (vec![private(&[1; 5]).replace("@end", "")], "line 7: expected a value"),
        (vec![stream("private", "97", &["-31"])], "line 2: expected a number, and found `-`"),
    ] {
        let found = Case::read(&text, &[], &streams).err().unwrap().to_string();
        assert!(found.contains(message), "{found}");
    }
    assert!(Case::read(&text, &[], &[private(&[]), private(&[1; 5]), private(&[])]).is_ok());
}

#[test]
fn public_values_of_several_fields_cross_as_bytes_and_as_json() {
    let text = relation(&[BN254, "2"], "$0 ... $1 <- @public(0); $0 ... $2 <- @public(1);");
    let Case(statement, public, _) =
        Case::read(&text, &[stream("public", "0b10", &[1, 0, 1]), stream("public", BN254, &[5, 6])], &[])
            .unwrap();
    let (json, bytes) = (public.to_json(BitOrder::default()), public.to_bytes());
    assert_eq!(json, format!(r#"{{"{BN254}": ["5", "6"], "2": ["1", "0", "1"]}}"#));
    assert_eq!(Public::read(&statement, vec![source(&json)], BitOrder::default()).as_ref(), Ok(&public));
    assert!(
        Public::read(&statement, vec![source(json.replace("\"5\", ", ""))], BitOrder::default()).is_err()
    );
    assert_eq!((bytes.len(), Public::from_bytes(&statement, &mut &bytes[..])), (67, Ok(public)));
}

#[test]
fn the_digest_follows_the_tokens_and_nothing_else() {
    let plain = relation(&["97"], "$0 <- @private(0); $17 <- @mulc(0: $0, <10>); @assert_zero($17);");
    let digest = |text: &str| Statement::read(source(text)).unwrap().digest();
    let long_comment = format!("/*{}*/", "* /\n".repeat(50_000));
    for same in [
        plain.replace("$17", "$0x11").replace("<10>", "< 0B1010 >").replace("97", "0o141"),
        plain.replace(';', " ;\r\n\t// a comment\r\n\r").replace(", ", &format!(",{long_comment}")),
        format!("// first\n{plain}// last"),
    ] {
        assert_eq!(digest(&same), digest(&plain));
    }
    for (old, new) in
        [("<10>", "<11>"), ("mulc", "addc"), ("private", "public"), ("97", "101"), ("zero($17", "zero($0")]
    {
        assert_ne!(digest(&plain.replace(old, new)), digest(&plain));
    }
    let tokens = b"version #\x01\0\x02.#\0\0.#\0\0;circuit ;@type field #\x02\0\x01\x01;@begin @end ";
    let mut hasher = crate::symmetric::Hasher::new("amalgam/statement/sieve/1");
    hasher.update(tokens);
    assert_eq!(digest("version 2.0.0; circuit; @type field 257; @begin @end"), hasher.digest());
}

#[test]
fn calls_are_counted_without_running_them_and_have_limits() {
    let nested = |levels: usize, calls: usize| {
        let mut body = "@function(f0, @in: 0:1) $1 <- @mul($0, $0); @end\n".to_string();
        for level in 1..levels {
            writeln!(
                body,
                "@function(f{level}, @in: 0:1) {} @end",
                format!("@call(f{}, $0);", level - 1).repeat(calls)
            )
            .unwrap();
        }
        body + &format!("$0 <- <1>; @call(f{}, $0);", levels - 1)
    };
    let Case(statement, ..) = Case::over::<u8>("97", &nested(41, 2), &[], &[]).unwrap();
    let Outline::Gates { fields: [counts] } = statement.outline() else { panic!() };
    assert_eq!([counts.products, counts.commitments, counts.gates], [1 << 40, 1 << 40, 3 << 40]);
    assert_eq!(fault(&nested(60, 2)), "test: line 45: this makes more than the limit of 2^44 gates");
    assert!(Case::over::<u8>("97", &nested(1024, 1), &[], &[]).unwrap().check().is_ok());
    assert!(fault(&nested(1025, 1)).contains("line 1026: calls are nested deeper than the limit of 1024"));
    let primes = "2 3 5 7 11 13 17 19 23 29 31 37 41 43 47 53 59".split(' ').collect::<Vec<_>>();
    let many = relation(&primes, &(0..17).map(|field| format!("$0 <- {field}: <0>;")).collect::<String>());
    assert!(Case::read(&many, &[], &[]).err().unwrap().to_string().contains("limit of 16 fields"));
    let wide = "@function(f, @in: 0:268435456, 0:268435456) @end $0 ... $268435455 <- @private(); @call(f, $0 ... $268435455, $0 ... $268435455);";
    assert!(fault(wide).contains("wires are live at once"));
}

#[test]
fn a_flat_file_needs_slots_only_for_its_live_wires() {
    let (mut body, mut value, rounds) = ("$0 <- @private();".to_string(), 3u64, 100_000);
    for round in 0..rounds {
        let (a, b, c) = (2 * round, 2 * round + 1, 2 * round + 2);
        writeln!(body, "${b} <- @mul(${a}, $0); ${c} <- @addc(${b}, <{}>);", round % 65_537).unwrap();
        value = (value * 3 + round) % 65_537;
    }
    write!(body, "$1000000 <- @addc(${}, <{}>); @assert_zero($1000000);", 2 * rounds, 65_537 - value)
        .unwrap();
    assert!(read(source(relation(&["65537"], &body))).unwrap().0.parts[0].slots < 8);
    assert!(Case::over("65537", &body, &[], &[3]).unwrap().check().is_ok());
    let failure = Case::over("65537", &body, &[], &[4]).unwrap().check().map(drop);
    assert!(failure.unwrap_err().to_string().contains("line 100002"));
}

#[test]
fn no_cut_or_changed_text_makes_a_panic() {
    for own in uses("5").into_iter().rev().step_by(7).take(4) {
        let (text, streams) = (
            relation(&["5"], &own.body("5")),
            [stream("public", "5", &own.4), stream("private", "5", &own.3)],
        );
        for at in 0..text.len().min(700) {
            assert!(at + 1 == text.len() || Statement::read(source(&text[..at])).is_err());
            for byte in ["0", "9", "$", ",", " ", "/*"] {
                let changed = [&text[..at], byte, &text[at + 1..]].concat();
                let _ = Case::read(&changed, &streams[..1], &streams[1..]).map(|case| case.check().map(drop));
            }
        }
    }
}
