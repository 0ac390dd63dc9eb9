use crate::syntax::MaskStage;

pub fn mask(_text: &str, _stage: MaskStage) -> Option<String> {
    None
}
