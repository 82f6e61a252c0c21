version: v2
lint:
  use:
    - STANDARD
  except:
    # The services are Recommender, Catalog and Admin.
    - SERVICE_SUFFIX
