//! Each check fires on a small rewrite that breaks its promise, and stays silent on a twin that keeps it.

use crate::promise::Promise::{self, *};
use crate::trial::{self, Build, Verdict};
use whittle::llvm::Context;

const X86: &str = "x86_64-unknown-linux-gnu";
const THUMB: &str = "thumbv7m-unknown-none-eabi";
const WASM: &str = "wasm32-unknown-unknown";
const MACH_O: &str = "arm64-apple-macosx13.0.0";
const COFF: &str = "x86_64-w64-windows-gnu";
const ELF: [&str; 4] = [X86, THUMB, "aarch64-unknown-linux-gnu", "riscv32-unknown-none-elf"];
const ALL: [&str; 8] = [ELF[0], ELF[1], ELF[2], ELF[3], MACH_O, "x86_64-apple-macosx13.0.0", COFF, WASM];
const PIPELINE: &str = "whittle-shrink<per-file;no-indirect-calls;skip=isr_*>";

/// Every function in `text` has the attributes `#0`.
fn build<'a>(context: &'a Context, triple: &str, text: &str) -> Build<'a> {
    let features = match triple {
        WASM => "+tail-call",
        _ if triple.starts_with("riscv") => "+m,+c,+relax",
        _ => "",
    };
    let text = format!(
        "target triple = \"{triple}\"\n{text}\ndeclare void @a()\ndeclare void @b()\ndeclare void @fill(ptr)\n\
         attributes #0 = {{ nounwind \"target-features\"=\"{features}\" }}"
    );
    Build::new(context.parse(text.as_bytes(), "test").unwrap())
}

fn verdict(promise: Promise, triple: &str, before: &str, after: &str) -> Verdict {
    let context = Context::new();
    trial::compare(&build(&context, triple, before), &build(&context, triple, after), PIPELINE, &[promise]).unwrap()
}

/// `after` has a `?`, in whose place `bad` breaks the promise and `good` keeps it.
#[track_caller]
fn tells_apart(promise: Promise, triples: &[&str], before: &str, after: &str, [bad, good]: [&str; 2]) {
    for triple in triples {
        assert_ne!(verdict(promise, triple, before, &after.replace('?', bad)).findings, [], "{triple}");
        assert_eq!(verdict(promise, triple, before, &after.replace('?', good)).findings, [], "{triple}");
    }
}

const CALLS_A: &str = "define void @f() #0 { call void @a()  ret void }";
const CALLS_NEW: &str = "define void @f() #0 { call void @new()  ret void }";
const CALLS_POINTER: &str = "define internal void @new(ptr %to) #0 { call void %to()  ret void }";

#[test]
fn only_a_bound_callee_may_become_a_pointer() {
    let callee = |kind: &str| format!("define {kind} void @g() #0 {{ ret void }}");
    let before = "define void @f() #0 { call void @g()  ret void }";
    let after = format!("define void @f() #0 {{ call void @new(ptr @g)  ret void }} {CALLS_POINTER}");
    let is_broken = |triple, g: &str| {
        !verdict(References, triple, &format!("{before} {g}"), &format!("{after} {g}")).findings.is_empty()
    };
    for triple in ALL {
        for g in ["declare void @g()", &callee("weak dso_local"), &callee("")] {
            assert!(is_broken(triple, g), "{triple} {g}");
        }
        for kind in ["internal", "dso_local", "linkonce_odr hidden"] {
            assert!(!is_broken(triple, &callee(kind)), "{triple} {kind}");
        }
    }
    assert!(is_broken(THUMB, "declare extern_weak void @g()"));
    assert!(is_broken(X86, &callee("protected")));
    assert!(is_broken(X86, "declare void @g() module asm \"g: ret\""));
    assert!(!is_broken(X86, "declare void @g() @table = global ptr @g"));
}

#[test]
fn a_new_function_is_local_unless_its_users_are_comdats() {
    let after = format!("{CALLS_NEW} define ? void @new() #0 {{ call void @a()  ret void }}");
    tells_apart(Comdats, &ALL, CALLS_A, &after, ["linkonce_odr hidden", "internal"]);
    let inline = |callee| {
        format!("$f = comdat any define linkonce_odr void @f() #0 comdat {{ call void @{callee}()  ret void }}")
    };
    let after = format!("{} $new = comdat any define ? void @new() #0 comdat {{ ret void }}", inline("new"));
    tells_apart(Comdats, &[X86, WASM], &inline("a"), &after, ["internal", "linkonce_odr hidden"]);
    assert_eq!(verdict(Comdats, COFF, &inline("a"), &after.replace('?', "linkonce_odr")).findings, []);
}

#[test]
fn code_stays_in_its_section() {
    for (triple, section) in
        [(X86, ".ram"), (THUMB, ".ram"), (COFF, ".ram"), (MACH_O, "__TEXT,__ram,regular,pure_instructions")]
    {
        let section = format!("#0 section \"{section}\"");
        let after = CALLS_NEW.replace("#0", &section) + "define internal void @new() ? { call void @a()  ret void }";
        tells_apart(Sections, &[triple], &CALLS_A.replace("#0", &section), &after, ["#0", &section]);
    }
}

#[test]
fn a_public_name_keeps_its_callers_and_gains_none() {
    let public = "define void @g() #0 { call void @a()  ret void }";
    let after = format!(
        "{public} define internal void @new() #0 {{ ret void }} define void @f() #0 {{ call void @?()  ret void }}"
    );
    tells_apart(PublicNames, &ALL, &format!("{public} {CALLS_A}"), &after, ["g", "new"]);
    tells_apart(PublicNames, &ALL, &format!("{public} {}", CALLS_A.replace("@a", "@g")), &after, ["new", "g"]);
}

#[test]
fn an_entry_point_keeps_no_more_alive() {
    let other = "define void @g() #0 { call void @b()  ret void }";
    let after = format!("{other} {CALLS_NEW} define internal void @new() #0 {{ call void @a()  ? ret void }}");
    tells_apart(DeadSymbols, &ALL, &format!("{other} {CALLS_A}"), &after, ["call void @b()", ""]);
    let calls = |count| "call void @a() ".repeat(count);
    let before = format!("define void @f() #0 {{ {} ret void }}", calls(60));
    let after = format!("{CALLS_NEW} define internal void @new() #0 {{ ? ret void }}");
    tells_apart(DeadBytes, &ALL, &before, &after, [&calls(60), &calls(30)]);
    tells_apart(Growth, &ALL, &before, &after, [&calls(60), &calls(30)]);
}

#[test]
fn a_function_neither_gains_nor_loses_a_canary() {
    let body = "{ %slot = alloca [64 x i8]  call void @fill(ptr %slot)  ret void }";
    let after = format!("{CALLS_NEW} define internal void @new() ? #0 {body}");
    tells_apart(Canaries, &ALL, &format!("define void @f() #0 {body}"), &after, ["ssp", ""]);
    tells_apart(Canaries, &ALL, &format!("define void @f() ssp #0 {body}"), &after, ["", "ssp"]);
}

#[test]
fn bare_metal_gains_no_cycle() {
    let after = format!("{CALLS_NEW} define internal void @new() #0 {{ call void @?()  call void @b()  ret void }}");
    for callee in ["f", "new"] {
        tells_apart(Cycles, &[THUMB, ELF[3], "aarch64-unknown-none-elf"], CALLS_A, &after, [callee, "a"]);
    }
    assert_eq!(verdict(Cycles, X86, CALLS_A, &after.replace('?', "f")).findings, []);
}

#[test]
fn no_function_gains_an_indirect_call_or_jump() {
    let after = "define void @f() #0 { call void @new(ptr @a)  ret void } define internal void @new(ptr %to) #0 { ?  ret void }";
    tells_apart(IndirectCalls, &ALL, CALLS_A, after, ["call void %to()", "call void @a()"]);
    tells_apart(IndirectCalls, &ALL, CALLS_A, after, ["tail call void %to()", "tail call void @a()"]);
}

#[test]
fn a_skipped_function_keeps_its_relocations() {
    let handler = "define void @isr_timer() #0 { call void @?()  ret void }";
    let after = format!("{handler} {}", CALLS_A.replace("@a", "@b"));
    tells_apart(Skipped, &ALL, &format!("{CALLS_A} {}", handler.replace('?', "a")), &after, ["b", "a"]);
}

/// `@f` calls `@new`, whose instructions are at `line`.
fn with_lines(line: u32, callee: &str) -> String {
    let at = format!(", !dbg !DILocation(line: {line}, scope: !3)");
    let calls = format!("call void @{callee}(){at}\n").repeat(40);
    format!(
        r#"{CALLS_NEW} define internal void @new() #0 !dbg !3 {{ {calls} ret void{at} }}
        !llvm.module.flags = !{{!0}} !llvm.dbg.cu = !{{!1}} !0 = !{{i32 2, !"Debug Info Version", i32 3}}
        !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
        !2 = !DIFile(filename: "a.c", directory: "/")
        !3 = distinct !DISubprogram(name: "f", file: !2, line: {line}, scopeLine: {line}, unit: !1,
                                    type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition)"#
    )
}

#[test]
fn lines_are_counted_in_new_functions() {
    for triple in ALL {
        let [with, without] = [7, 0].map(|line| verdict(Lines, triple, CALLS_A, &with_lines(line, "a")));
        assert!(with.new_lines.bytes > 150 && with.new_lines.percent() > Some(98.0), "{triple}");
        assert!(without.new_lines.bytes > 150 && without.new_lines.percent() < Some(10.0), "{triple}");
    }
}

#[test]
fn debug_info_must_not_change_the_code() {
    let context = Context::new();
    let (plain, located) = (build(&context, X86, CALLS_A), build(&context, X86, &with_lines(7, "a")));
    let depends = |calls: usize| {
        let bare =
            format!("{CALLS_NEW} define internal void @new() #0 {{ {} ret void }}", "call void @a() ".repeat(calls));
        trial::depends_on_debug_info([&plain, &located], [&plain, &build(&context, X86, &bare)]).unwrap()
    };
    assert!(depends(39) && !depends(40));
}

#[test]
fn a_jump_is_reached_by_jumps_alone() {
    let before = "define void @f() #0 { tail call void @a()  ret void }";
    let thunk = |kind| format!("define void @f() #0 {{ {kind} call void @new(ptr @a)  ret void }}");
    let shared = |call| format!("define internal void @new(ptr %to) #0 {{ {call}  ret void }}");
    for (first, second) in [("?", "tail call void @a()"), ("tail", "? call void @a()"), ("tail", "? call void %to()")] {
        tells_apart(Jumps, &ALL, before, &(thunk(first) + &shared(second)), ["", "tail"]);
    }
}

#[test]
fn a_callee_that_is_folded_into_another_breaks_nothing() {
    let twin = |name| format!("define internal void @{name}() sspreq #0 {{ call void @a()  ret void }}");
    let user = |last| format!("define void @f() #0 {{ call void @g()  tail call void @{last}()  ret void }}");
    let (before, after) = (user("h") + &twin("g") + &twin("h"), user("g") + &twin("g"));
    for promise in [Jumps, Canaries, PublicNames] {
        assert_eq!(verdict(promise, X86, &before, &after).findings, []);
    }
}

#[test]
fn frames_add_up_along_calls_and_not_along_jumps() {
    let slot = "%slot = alloca [1000 x i8]  call void @fill(ptr %slot)";
    let after = format!(
        "define void @f() #0 {{ {slot} ? call void @new()  ret void }} define internal void @new() #0 {{ {slot} ret void }}"
    );
    let native = &ALL[..ALL.len() - 1];
    tells_apart(Frames, native, &format!("define void @f() #0 {{ {slot} ret void }}"), &after, ["", "tail"]);
    let before = format!("define void @f() #0 {{ {slot} ret void }}");
    tells_apart(Frames, &[WASM], &before, &before.replace("1000", "?"), ["2000", "1100"]);
}

#[test]
fn a_constant_must_not_become_a_division_or_a_library_call() {
    let rewrite = |operation: &str, ty: &str| {
        let before = format!("define {ty} @f({ty} %x) #0 {{ %r = {operation} {ty} %x, 16  ret {ty} %r }}");
        let after = format!(
            "define {ty} @f({ty} %x) #0 {{ %r = call {ty} @new({ty} %x, {ty} 16)  ret {ty} %r }}
             define internal {ty} @new({ty} %x, {ty} %by) #0 {{ %r = {operation} {ty} %x, ?  ret {ty} %r }}"
        );
        (before, after)
    };
    let (before, after) = rewrite("udiv", "i32");
    tells_apart(Divisions, &ALL, &before, &after, ["%by", "16"]);
    let (before, after) = rewrite("udiv", "i64");
    tells_apart(LibraryCalls, &[THUMB, ELF[3]], &before, &after, ["%by", "16"]);
    assert_eq!(verdict(DeadSymbols, THUMB, &before, &after.replace('?', "%by")).findings, []);
}

#[test]
fn generated_modules_give_the_passes_work() {
    let has_changed = |&seed: &u64| {
        let context = Context::new();
        let case = crate::seeds::Source::NearCopies.case(&context, seed).unwrap();
        trial::run(&case.module, case.pipeline, &[References]).unwrap().has_changed
    };
    assert!((0..48).filter(has_changed).count() > 16);
}
