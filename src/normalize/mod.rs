pub const PASS: crate::pass::PassInfo = crate::pass::PassInfo {
    name: "whittle-normalize",
    build: |_| anyhow::bail!("not written yet"),
    required: false,
    automatic: |_| None,
};
