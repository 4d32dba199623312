//! Debug info for generated functions.

use itertools::Itertools;

pub const FLAG: &str = r#"!{i32 2, !"Debug Info Version", i32 3}"#;

pub const UNIT: &str = r#"
!llvm.dbg.cu = !{!1}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, isOptimized: true, emissionKind: FullDebug)
!2 = !DIFile(filename: "copies.c", directory: "/")
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
"#;

/// What follows a function's attributes: `body` with a line for each instruction, and the variable `%v0` if it has one.
pub fn located(body: &str, name: &str, index: usize) -> String {
    let (scope, variable, first_line) = (10 + 2 * index, 11 + 2 * index, 1000 * index + 1);
    let locate = |(offset, text): (usize, &str)| {
        let location = format!("!DILocation(line: {}, scope: !{scope})", first_line + offset);
        match text {
            _ if text.ends_with(':') => text.to_owned(),
            "  %v0 = alloca i32" => {
                format!("{text}\n  #dbg_declare(ptr %v0, !{variable}, !DIExpression(), {location})")
            }
            _ => format!("{text}, !dbg {location}"),
        }
    };
    let lines = body.lines().enumerate().map(locate).join("\n");
    format!(
        "!dbg !{scope} {{\n{lines}\n}}\n\
         !{scope} = distinct !DISubprogram(name: \"{name}\", scope: !2, file: !2, line: {first_line}, type: !3, \
         scopeLine: {first_line}, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)\n\
         !{variable} = !DILocalVariable(name: \"v0\", scope: !{scope}, file: !2, line: {first_line}, type: !4)\n"
    )
}
