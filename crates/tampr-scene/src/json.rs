use tampr_robot::InputError;

/// Reads JSON, and points at the place where it is not `what` it should be.
pub fn parse_json<T: serde::de::DeserializeOwned>(text: &str, what: &str) -> Result<T, InputError> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
        InputError::new(format!("this is not {what}: {cause}")).at_line(text, error.line(), error.column())
    })
}
