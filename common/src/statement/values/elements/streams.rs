//! The values of a SIEVE IR relation: its streams, or for the public ones the JSON that a verdict has.

use zeroize::Zeroizing;

use super::{Elements, Naming, Variable, Variables, number};
use crate::error::Result;
use crate::statement::json::Json;
use crate::statement::sieve::Sieve;
use crate::statement::{GateCounts, Source};

impl Variables {
    /// Each is named by its modulus.
    pub(in crate::statement) fn of_streams(fields: &[GateCounts]) -> Self {
        let side = |len: fn(&GateCounts) -> u64| {
            fields
                .iter()
                .map(|field| Variable::new(&field.modulus.to_string(), &[len(field) as usize]))
                .collect()
        };
        Self {
            modulus: fields[0].modulus,
            naming: Naming::Streams(fields.iter().map(|field| field.modulus).collect()),
            private: side(|field| field.private),
            public: side(|field| field.public),
        }
    }
}

pub(super) fn read(
    variables: &Variables,
    sieve: &Sieve,
    is_public: bool,
    mut sources: Vec<Source>,
) -> Result<Elements> {
    if let [source] = &mut sources[..]
        && is_public
        && source.peek()?.trim_ascii_start().starts_with(b"{")
    {
        let name = source.name().to_owned();
        return from_json(variables, Json::parse(&name, source.rest()?)?);
    }
    sieve.read_streams(sources, is_public).map(Elements)
}

fn from_json(variables: &Variables, json: Json) -> Result<Elements> {
    let members: Vec<_> = json.members().into_iter().flatten().collect();
    let shape = || {
        let lists: Vec<_> =
            variables.public.iter().map(|own| format!("{} under \"{}\"", own.len(), own.name)).collect();
        json.fault(format!(
            "the relation takes .ins files, or JSON with just these lists of values: {}",
            lists.join(", ")
        ))
    };
    let array = |(variable, modulus): (&Variable, _)| {
        let items =
            members.iter().find(|(name, _)| *name == variable.name).and_then(|(_, list)| list.items());
        let mut limbs = Zeroizing::new(Vec::new());
        for item in items
            .filter(|items| items.len() == variable.len() && members.len() == variables.public.len())
            .ok_or_else(shape)?
        {
            let value = number::from_json(&modulus, item, false)
                .map_err(|cause| item.fault(format!("a value {cause}")))?;
            limbs.extend_from_slice(&value[..modulus.limbs().len()]);
        }
        Ok(limbs)
    };
    variables.public_arrays().map(array).collect::<Result<_>>().map(Elements)
}
