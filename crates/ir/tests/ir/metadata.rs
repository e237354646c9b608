use crate::{parse_clean, symbol};
use whyasm_ir::{MentionKind, Metadata};

const TEXT: &str = r#"
define void @f(ptr noundef "odd" %p, i32 noundef %n) !size !3 !dbg !9 !inline !{!"here"} {
  store i32 %n, ptr %p, !nontemporal !8
  ret void
}
!llvm.module.flags = !{!0, !1, !77}
!formats = !{!2, !4}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 1, !"guard", !"tl\73"}
!2 = distinct !{!2, null, ptr @f, !DIExpression()}
!3 = !{i32 64, i32 1, i32 2}
!4 = !{!"cut short
"#;

#[test]
fn flags_lists_and_attachments() {
    let module = parse_clean(TEXT);
    assert_eq!((module.integer_flag("PIC Level"), module.text_flag("guard")), (Some(2), Some("tls")));
    assert_eq!(module.flags[0].span.text(TEXT), r#"!{i32 8, !"PIC Level", i32 2}"#);
    let f = symbol(&module, "f");
    let sizes = module.metadata_members(f.attachment("size").unwrap()).iter().map(|&id| module.metadata_integer(id));
    assert_eq!(sizes.collect::<Vec<_>>(), [Some(64), Some(1), Some(2)]);
    assert_eq!(module.metadata_text(module.metadata_members(f.attachment("inline").unwrap())[0]), Some("here"));
    assert_eq!(f.attachment("dbg"), None);
    let formats: Vec<_> = module.named_metadata("formats").collect();
    let members = module.metadata_members(formats[0]);
    assert_eq!((members.len(), members[0]), (4, formats[0]));
    assert!(module.metadata_constant(members[2]).is_some());
    assert!(matches!(module.metadata[formats[1].0 as usize], Metadata::Other));
}

#[test]
fn each_word_is_mentioned_once() {
    let module = parse_clean(TEXT);
    let words = |kind| {
        let mentions = module.mentions.iter().filter(|mention| mention.kind == kind);
        mentions.map(|mention| mention.span.text(TEXT)).collect::<Vec<_>>()
    };
    assert_eq!(words(MentionKind::ValueAttribute), ["noundef", "odd"]);
    assert_eq!(words(MentionKind::Attachment), ["size", "dbg", "inline", "nontemporal"]);
}

#[test]
fn long_chains_need_no_deep_stack() {
    let chain: String = (0..100_000).map(|n| format!("!{n} = !{{!{}}}\n", n + 1)).collect();
    let module = parse_clean(&format!("!start = !{{!0}}\n{chain}"));
    let first = module.named_metadata("start").next();
    assert_eq!(std::iter::successors(first, |&id| module.metadata_members(id).first().copied()).count(), 100_001);
}
