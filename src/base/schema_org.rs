//! What ontoscrape knows of schema.org without its ontology: its namespace, and the ranges of its common properties.

use super::value::Datatype;

/// The namespace that a page means when it names none.
pub const SCHEMA: &str = "https://schema.org/";

/// The properties whose text is an address, beside those that end in `Url` or `Link`.
pub const LINKS: [&str; 17] = [
    "acquireLicensePage",
    "additionalType",
    "archivedAt",
    "codeRepository",
    "documentation",
    "hasMap",
    "image",
    "isBasedOn",
    "isPartOf",
    "license",
    "logo",
    "mainEntityOfPage",
    "publishingPrinciples",
    "sameAs",
    "screenshot",
    "url",
    "item",
];

const DECIMALS: &str = "price lowPrice highPrice minPrice maxPrice totalPrice amount amountOfThisGood minValue maxValue \
    ratingValue bestRating worstRating latitude longitude elevation baseSalary interestRate annualPercentageRate \
    numberOfRooms orderQuantity median billingIncrement emissionsCO2";
const INTEGERS: &str = "ratingCount reviewCount commentCount answerCount upvoteCount downvoteCount offerCount wordCount \
    userInteractionCount numberOfItems numberOfPages numberOfEpisodes numberOfSeasons numTracks position episodeNumber \
    seasonNumber maximumAttendeeCapacity remainingAttendeeCapacity copyrightYear numberOfBedrooms numberOfBathroomsTotal \
    numberOfDoors numberOfPreviousOwners seatingCapacity yearBuilt";
const DATES: &str = "datePublished dateModified dateCreated dateDeleted dateIssued datePosted dateSent dateReceived \
    uploadDate startDate endDate previousStartDate birthDate deathDate foundingDate dissolutionDate releaseDate \
    productionDate purchaseDate orderDate validFrom validThrough validUntil priceValidUntil expires lastReviewed \
    availabilityStarts availabilityEnds availableFrom availableThrough coverageStartTime coverageEndTime commentTime \
    dateVehicleFirstRegistered vehicleModelDate";
const TIMES: &str =
    "startTime endTime doorTime opens closes arrivalTime departureTime checkinTime checkoutTime cutoffTime";
const DURATIONS: &str =
    "duration cookTime prepTime totalTime performTime timeRequired processingTime validFor";
const BOOLEANS: &str = "isAccessibleForFree isFamilyFriendly isLiveBroadcast valueAddedTaxIncluded representativeOfPage \
    requiresSubscription abridged publicAccess smokingAllowed petsAllowed acceptsReservations doesNotShip valueRequired";

/// Properties with the datatypes that their values can have, the most exact first.
pub const RANGES: [(&str, &[Datatype]); 6] = [
    (DECIMALS, &[Datatype::Decimal]),
    (INTEGERS, &[Datatype::Integer]),
    (DATES, &[Datatype::DateTime, Datatype::Date, Datatype::GYearMonth, Datatype::GYear]),
    (TIMES, &[Datatype::DateTime, Datatype::Date, Datatype::Time]),
    (DURATIONS, &[Datatype::Duration]),
    (BOOLEANS, &[Datatype::Boolean]),
];

/// What follows schema.org's namespace in `iri`, however that is spelled.
pub fn schema_term(iri: &str) -> Option<&str> {
    let (_, rest) = iri.split_once("://").filter(|(scheme, _)| matches!(*scheme, "http" | "https"))?;
    let (host, term) = rest.split_once('/').unwrap_or((rest, ""));
    let host = host.strip_prefix("www.").unwrap_or(host);
    host.eq_ignore_ascii_case("schema.org").then_some(term)
}

/// Whether a JSON-LD `@context` with this address is schema.org's.
pub fn is_schema_context(address: &str) -> bool {
    let address = address.trim();
    schema_term(address).is_some() || address.trim_matches('/') == "schema.org"
}
