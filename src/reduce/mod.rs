pub const PASS: crate::pass::PassInfo = crate::pass::PassInfo {
    name: "whittle-reduce",
    build: |_| anyhow::bail!("not written yet"),
    required: false,
    automatic: |_| None,
};
pub const DELTA_PASS: crate::pass::PassInfo = crate::pass::PassInfo {
    name: "whittle-delta",
    build: |_| anyhow::bail!("not written yet"),
    required: false,
    automatic: |_| None,
};
