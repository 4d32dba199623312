pub const PASS: crate::pass::PassInfo = crate::pass::PassInfo {
    name: "whittle-narrow",
    build: |_| anyhow::bail!("not written yet"),
    required: false,
    automatic: |_| None,
};
